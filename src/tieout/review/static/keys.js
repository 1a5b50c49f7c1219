// An element with data-key answers to that key, unless a person is typing.

const TYPED_IN = "input:not([type=radio], [type=checkbox]), textarea, select";
const TAKES_ENTER = "a, button, summary, input";

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches(TYPED_IN)) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  // A key that is held down must not decide the next exception too.
  if (event.key === "Enter" && event.repeat) return event.preventDefault();
  if (event.key === "Enter" && event.target.matches(TAKES_ENTER)) return;
  const element = [...document.querySelectorAll("[data-key]")].findLast((one) => one.dataset.key === event.key);
  if (!element || (event.repeat && element.form)) return;
  event.preventDefault();
  if (element.matches(TYPED_IN)) return element.select();
  element.click();
  if (element.type === "radio") nextToFillIn(element).focus();
});

function nextToFillIn(radio) {
  const offer = radio.closest(".offer");
  const { reason, by } = radio.form.elements;
  if (offer.classList.contains("suggested")) return by.value ? radio : by;
  return offer.querySelector("[name^=to_]") ?? reason;
}
