// Files are added as soon as they are chosen, or dropped anywhere on the page.

const form = document.querySelector("form.drop");

function send() {
  const files = [...form.elements.files.files];
  const largest = Number(form.dataset.largest);
  form.querySelector(".error")?.remove();
  if (files.reduce((sum, file) => sum + file.size, 0) > largest) {
    const error = Object.assign(document.createElement("p"), { className: "error", role: "alert" });
    error.textContent = `That is more than ${largest / 1e6} MB. Add fewer at a time, or copy a larger file into the workspace's folder sources.`;
    form.append(error);
  } else if (files.length) {
    form.requestSubmit();
  }
}

if (form) {
  form.querySelector("button").hidden = true;
  form.elements.files.addEventListener("change", send);
  addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.add("dragging");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    document.body.classList.remove("dragging");
    form.elements.files.files = event.dataTransfer.files;
    send();
  });
}
