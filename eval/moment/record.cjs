// Prints the words that Moment.js uses for dates in each of Obsidian's languages.
// With the `moment` package installed:
//   node eval/moment/record.cjs > chorus/model/calendar/languages.json
const moment = require("moment");

// Where two languages spell a name alike, the one that comes first is taken.
const LANGUAGES = `en en-gb zh-cn zh-tw de fr es ru ja ko pt-br pt it nl pl tr uk sv da nb nn fi cs
  sk hu ro ca el id ms vi th he ar fa hi bn km be lv sq`.split(/\s+/);

const range = (length) => [...Array(length).keys()];
const months = (format) => range(12).map((month) => moment([2026, month, 1]).format(format));
const weekdays = (format) => range(7).map((day) => moment([2026, 5, 1 + day]).format(format));

const lines = LANGUAGES.map((language) => {
  moment.locale(language);
  const data = moment.localeData();
  const names = {
    MMMM: months("MMMM"),
    MMM: months("MMM"),
    dddd: weekdays("dddd"),
    ddd: weekdays("ddd"),
    dd: weekdays("dd"),
    Do: range(31).map((day) => moment([2026, 0, day + 1]).format("Do")),
  };
  // Some languages change a month's name beside a day, or between hyphens.
  const inContext = { "-MMM-": months("-MMM-").map((text) => text.slice(1, -1)) };
  for (const day of ["D", "D.", "Do"]) {
    for (const format of [`${day} MMMM`, `${day} MMM`]) {
      inContext[format] = months(format).map((text) => text.replace(/^\S+ /, ""));
    }
  }
  for (const [context, found] of Object.entries(inContext)) {
    if (`${found}` !== `${names[context.match(/M+/)[0]]}`) names[context] = found;
  }
  const words = {
    names,
    formats: Object.fromEntries(["L", "LL", "l", "ll"].map((key) => [key, data.longDateFormat(key)])),
    signs: data.postformat("0123456789,"),
    first_weekday: data.firstDayOfWeek(),
    first_week: data.firstDayOfYear(),
  };
  return `${JSON.stringify(language)}: ${JSON.stringify(words)}`;
});
console.log(`{\n${lines.join(",\n")}\n}`);
