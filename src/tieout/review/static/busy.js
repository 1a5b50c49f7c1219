// While the server works on a page, this says how far it has come. A form is sent only once.

const SHOWN_AFTER = 500;
const ASKED_EVERY = 400;
const SHOWN_FOR_A_DOWNLOAD = 2500; // Nothing tells a page that its download has come.
const busy = document.querySelector(".busy");
let timer;
let isSent = false;

async function follow(place) {
  place.textContent = (await fetch("/progress").then((response) => response.text(), () => "")) || "Working";
  if (!place.closest("[hidden]")) setTimeout(follow, ASKED_EVERY, place);
}

function start() {
  stop();
  timer = setTimeout(() => {
    busy.hidden = false;
    follow(busy.querySelector("span"));
  }, SHOWN_AFTER);
}

function stop() {
  clearTimeout(timer);
  busy.hidden = true;
  isSent = false;
}

addEventListener("submit", (event) => {
  if (isSent && event.target.method === "post") return event.preventDefault();
  start();
  isSent = event.target.method === "post";
});
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  start();
  if (link.matches("[download], [data-saves]")) setTimeout(stop, SHOWN_FOR_A_DOWNLOAD);
});
addEventListener("keydown", (event) => event.key === "Escape" && stop()); // As the browser stops too.
addEventListener("pageshow", stop);

const step = document.querySelector("[data-progress]");
if (step) follow(step);
