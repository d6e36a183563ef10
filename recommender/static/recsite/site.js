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

// A form that leaves the page is sent once, however it is clicked.
const DOUBLE_CLICK_MS = 2000;
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[method=post]:not([data-tap])")) return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), DOUBLE_CLICK_MS);
});

// A row of sections that slides sideways shows the current one.
for (const current of document.querySelectorAll(".sections [aria-current]:not([aria-current=false])")) {
  current.parentNode.scrollLeft = current.offsetLeft - innerWidth / 3;
}

// After Back, a search or filter shows what the list was made from, and not what was typed into it next.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) document.querySelectorAll("form[autocomplete=off]").forEach((form) => form.reset());
});

document.addEventListener("htmx:afterSettle", makeStarsOneStop);
document.addEventListener("taps:drawn", makeStarsOneStop);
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
