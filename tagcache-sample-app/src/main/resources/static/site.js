// Back can restore a page from the browser's memory, as it was before a save.
addEventListener('pageshow', event => {
  if (event.persisted) location.reload();
});

// Forms work without this script. With it the page is renewed in place, which keeps drafts, the focus and the scrolling.
const waiting = new Set();
let queue = Promise.resolve();

addEventListener('submit', event => {
  event.preventDefault();
  const form = event.target;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  const request = `${form.action}?${body}`;
  // A double click would save twice.
  if (waiting.has(request)) return;
  waiting.add(request);
  queue = queue.then(() => send(form, body)).finally(() => waiting.delete(request));
});

// The second click of a double click may come after the answer to the first.
addEventListener('click', event => {
  if (event.detail > 1 && event.target.matches('button')) event.preventDefault();
});

async function send(form, body) {
  try {
    const answer = await fetch(form.action, { method: 'POST', body });
    if (!answer.ok) return fail(form, `The server answered with error ${answer.status}.`);
    renew(new DOMParser().parseFromString(await answer.text(), 'text/html'), form, body.get('text'));
  } catch {
    fail(form, 'The server cannot be reached.');
  }
}

function renew(page, form, sent) {
  const isSent = input => input.form.id === form.id && input.value === sent;
  const drafts = [...document.querySelectorAll('input')]
    .filter(input => !isSent(input) && (input.value !== input.defaultValue || input.ariaInvalid === 'true'));
  const focused = document.activeElement;
  const home = focused.closest('[id]')?.id;

  for (const part of page.querySelectorAll('body > [id]')) {
    const old = document.getElementById(part.id);
    old.className = part.className;
    old.replaceChildren(...part.childNodes);
  }

  for (const draft of drafts) document.getElementById(draft.id).value = draft.value;
  const next = document.querySelector('[aria-invalid=true]') ?? successorOf(focused, document.getElementById(home));
  next?.focus({ preventScroll: true });
  if (focused.matches('input') && next?.id === focused.id) next.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  document.getElementById(form.id).closest('.board')?.scrollIntoView({ block: 'nearest' });
}

// Finds the control that has taken the place of an old one, in the element that has its nearest id.
function successorOf(old, home) {
  if (!home || home.id === old.id) return home;
  const controls = [...home.querySelectorAll(old.tagName)];
  return controls.find(control => control.textContent === old.textContent) ?? controls[0];
}

function fail(form, reason) {
  document.getElementById('failure')?.remove();
  const message = Object.assign(document.createElement('p'), { id: 'failure', role: 'alert' });
  message.textContent = `${reason} Your text is kept, so you can try again.`;
  document.getElementById(form.id).append(message);
}
