// Every page works as plain forms. These add keys, previews, dropping of files, and a sign of work.
import "./keys.js";
import "./previews.js";
import "./dropping.js";
import "./busy.js";

for (const button of document.querySelectorAll("[data-ticks]")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    const only = button.dataset.only ? `.${button.dataset.only}` : "";
    const boxes = [...button.form.querySelectorAll(`[name=${button.dataset.ticks}]${only}`)];
    const allAreTicked = boxes.every((box) => box.checked);
    for (const box of boxes) box.checked = !allAreTicked;
    button.form.dispatchEvent(new Event("change"));
  });
}

for (const place of document.querySelectorAll("[data-ticked]")) {
  const form = place.closest("form");
  const count = () => {
    const ticked = form.elements.all?.checked ? form.elements.all.value : form.querySelectorAll(`[name=${place.dataset.ticked}]:checked`).length;
    place.textContent = ticked ? `${ticked} ticked` : "";
  };
  form.addEventListener("change", count);
  count();
}

const zone = document.querySelector("[data-suggests-zone] [name=timezone]");
if (zone && !zone.value) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;

document.querySelector("[aria-invalid]")?.focus();

const queue = document.querySelector(".queue");
if (queue) queue.scrollTop = queue.querySelector("[aria-current]").offsetTop - queue.clientHeight / 2;

// What was just done is said once, and not again when the page is loaded anew.
const address = new URL(location);
if (address.searchParams.has("said") && document.querySelector(".message") && !document.querySelector("[data-progress]")) {
  address.searchParams.delete("said");
  history.replaceState(null, "", address);
}
