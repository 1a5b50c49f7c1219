// Shows under a decision what it would do to the figures. The server tries it on the books, and keeps nothing.

const TRIED_UNASKED = 3;
const form = document.querySelector("form[data-effects]");
const asked = new WeakMap();

async function preview(offer) {
  const place = offer.querySelector(".preview");
  const body = new URLSearchParams({ decision: offer.querySelector("[type=radio]").value });
  const ticks = form.querySelectorAll("[type=checkbox]:checked, [name^='suggested:']");
  for (const field of [...offer.querySelectorAll(".fields [name]"), ...ticks]) body.append(field.name, field.value.trim());
  const question = body.toString();
  if (asked.get(offer) === question) return;
  asked.set(offer, question);
  const lacksTarget = offer.querySelector("[name^=to_]")?.value.trim() === "";
  if (lacksTarget || (body.get("decision") === "accept" && !form.elements.keys)) return place.replaceChildren();
  place.textContent = "Working out what this would do…";
  const answer = await fetch(form.dataset.effects, { method: "POST", body }).then((response) => response.text(), () => "");
  if (asked.get(offer) !== question) return;
  place.replaceChildren(...new DOMParser().parseFromString(answer, "text/html").body.childNodes);
}

if (form) {
  form.addEventListener("change", (event) => {
    const chosen = form.querySelector(".offer:has([type=radio]:checked)");
    if (chosen && !event.target.closest(".commit")) preview(chosen);
  });
  if (!form.elements.keys) previewTheLikeliest();
}

// They are tried while the person reads, so that the one which is chosen has its answer already.
async function previewTheLikeliest() {
  for (const offer of [...form.querySelectorAll(".offer:not(:has([name^=to_]))")].slice(0, TRIED_UNASKED)) {
    await preview(offer);
  }
}
