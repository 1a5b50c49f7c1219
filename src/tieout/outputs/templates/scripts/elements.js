// Small helpers for making elements. Text only ever goes in as text.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A button that says for a moment how its action went.
function tool(label, action) {
  const button = element("button", { className: "tool" }, label);
  button.addEventListener("click", async () => {
    button.textContent = (await action()) ?? label;
    setTimeout(() => { button.textContent = label; }, 2000);
  });
  return button;
}

function counted(count, noun) {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}
