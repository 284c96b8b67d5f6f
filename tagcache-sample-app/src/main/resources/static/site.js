// Back can restore a page from the browser's memory, as it was before a save.
addEventListener('pageshow', event => {
  if (event.persisted) location.reload();
});

// A double click would send a form twice, and the first answer, which nobody sees, would take the second one's misses.
let sentAt = -Infinity;
addEventListener('submit', event => {
  if (event.timeStamp - sentAt < 3000) event.preventDefault();
  else sentAt = event.timeStamp;
});
