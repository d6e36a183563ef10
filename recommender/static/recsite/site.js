// Niceties only: every page works without this file.

// A row of stars is one stop for Tab, and the arrow keys move within it.
function makeStarsOneStop() {
  for (const stars of document.querySelectorAll(".stars")) {
    const stop = stars.querySelector(":focus") ?? stars.querySelector("[aria-pressed=true]") ?? stars.children[5];
    for (const button of stars.children) button.tabIndex = button === stop ? 0 : -1;
  }
}

document.addEventListener("keydown", (event) => {
  const star = event.target.closest(".stars button");
  if (!star) return;
  const target = {
    ArrowLeft: star.previousElementSibling,
    ArrowRight: star.nextElementSibling,
    Home: star.parentNode.firstElementChild,
    End: star.parentNode.lastElementChild,
  }[event.key];
  if (!target) return;
  event.preventDefault();
  target.focus();
  makeStarsOneStop();
});

// The second half of a double click would land on the film that has just taken the first one's place.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".card button")) event.preventDefault();
}, true);

// Each answer is the whole page, so one that arrives after a newer one must not replace it.
let asked = 0;
let shown = 0;
document.addEventListener("htmx:beforeRequest", (event) => {
  const { xhr } = event.detail;
  xhr.turn = ++asked;
  xhr.addEventListener("loadend", () => {
    if (xhr.status === 0 || xhr.status >= 400) complain();
  });
});
document.addEventListener("htmx:beforeSwap", (event) => {
  const { turn } = event.detail.xhr;
  if (turn < shown) event.detail.shouldSwap = false;
  else shown = turn;
});

function complain() {
  const toast = document.createElement("div");
  toast.className = "toast error";
  toast.textContent = "That did not go through. Reload the page and try again.";
  document.getElementById("toasts").replaceChildren(toast);
}

// A poster that will not load uncovers the card behind it.
document.addEventListener("error", (event) => {
  if (event.target.matches?.(".poster img")) event.target.remove();
}, true);

document.addEventListener("htmx:afterSettle", makeStarsOneStop);
makeStarsOneStop();

// A wide matrix that is redrawn stays scrolled to where the reader was.
let scrolls = [];
document.addEventListener("htmx:beforeSwap", () => {
  scrolls = [...document.querySelectorAll(".scroller")].map((box) => [box.id, box.scrollLeft, box.scrollTop]);
});
document.addEventListener("htmx:afterSwap", () => {
  for (const [id, left, top] of scrolls) document.getElementById(id)?.scrollTo(left, top);
});

// The server refuses a file that is too large too, but only after the browser has begun to send it.
document.addEventListener("change", ({ target }) => {
  const largest = Number(target.dataset.largest);
  if (largest) target.setCustomValidity(target.files[0]?.size > largest ? `The limit is ${largest / 1e6} MB.` : "");
});
