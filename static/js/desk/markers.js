// Finds the study's uncertainty markers in an answer, where its lead has them highlighted.

const lists = JSON.parse(document.getElementById("setup").textContent).markers ?? {};
const LETTER = "[\\p{L}\\p{N}_]";

function source(entry) {
  const words = entry.replace(/\*$/, "").trim().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return words.replaceAll(" ", "\\s+").replaceAll("'", "['’]") + (entry.endsWith("*") ? `${LETTER}*` : "");
}

const patterns = new Map(
  Object.entries(lists).filter(([, entries]) => entries.length > 0).map(([language, entries]) => {
    const choices = [...entries].sort((a, b) => b.length - a.length).map(source).join("|");
    return [language, new RegExp(`(?<!${LETTER})(${choices})(?!${LETTER})`, "iu")];
  }),
);

/** The answer's text in pieces, of which every second one is a marker. */
export function cutAtMarkers(answer, language) {
  const pattern = answer.criteria.includes("uncertainty") && patterns.get(language.split("-")[0]);
  return pattern ? answer.text.split(pattern) : [answer.text];
}
