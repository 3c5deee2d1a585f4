// A page that Back brings out of the browser's memory is asked for again: someone else may sit here now.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  document.body.hidden = true;
  location.reload();
});
