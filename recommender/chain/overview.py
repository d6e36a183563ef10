"""A whole large matrix as a small picture."""

import base64
import io

import numpy as np

LONGEST_SIDE = 320
# The stylesheet's colours for negative and positive cells.
COLD, WARM = (47, 127, 193), (226, 110, 46)


def overview_url(values: np.ndarray) -> str:
    """A PNG as a data URL. Each pixel is the mean of a block of cells, and zero is transparent."""
    from matplotlib.image import imsave  # Slow to import, and small matrices have no need of it.

    means = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    for axis, size in enumerate(values.shape):
        starts = np.arange(0, size, -(-size // LONGEST_SIDE))
        means = np.add.reduceat(means, starts, axis) / np.expand_dims(np.diff([*starts, size]), 1 - axis)
    sizes = np.abs(means)
    # The largest few are clipped, or a diagonal of ones would leave the rest invisible.
    full = np.quantile(sizes[sizes > 0], 0.98) if sizes.any() else 1
    pixels = np.dstack([np.where(means[..., None] < 0, COLD, WARM), 255 * np.minimum(sizes / full, 1)])
    picture = io.BytesIO()
    imsave(picture, pixels.astype(np.uint8), format="png", metadata={"Software": "recsite"})
    return f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
