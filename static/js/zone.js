// A new assignment starts in the browser's time zone.

const list = document.querySelector("[data-own-zone] #time_zone");
const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (list && [...list.options].some(({ value }) => value === own)) list.value = own;
