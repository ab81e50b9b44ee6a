// Which rows and columns a view has, and why it may have none.

// The same patterns as --function: *, ?, [abc] and [!abc], over the whole name.
function patternMatcher(pattern) {
  const parts = pattern.match(/\[!?\]?[^\]]*\]|./gsu).map((part) => {
    if (part === "*") return null;
    if (part[0] !== "[" || part.length < 3) return (letter) => part === "?" || letter === part;
    const isNegated = part[1] === "!";
    const ranges = part.slice(isNegated ? 2 : 1, -1).match(/.-.|./gs) ?? [];
    return (letter) => isNegated !== ranges.some((range) => range[0] <= letter && letter <= range.at(-1));
  });
  // Only the last star is ever retried. A regular expression would retry them all.
  return (name) => {
    let part = 0, at = 0, afterStar = -1, retryAt = 0;
    while (at < name.length) {
      if (parts[part] === null) [afterStar, retryAt] = [++part, at];
      else if (parts[part]?.(name[at])) [part, at] = [part + 1, at + 1];
      else if (afterStar < 0) return false;
      else [part, at] = [afterStar, ++retryAt];
    }
    return parts.slice(part).every((rest) => rest === null);
  };
}

const isPattern = (text) => /[*?[]/.test(text);

// Words must all match, and commas separate alternatives.
function matcher(query) {
  const test = (word) => {
    const lower = word.toLowerCase(), fits = isPattern(word) && patternMatcher(word);
    return fits ? (_, name) => name === word || fits(name) : (key) => key.includes(lower);
  };
  const groups = query.split(",").map((part) => part.match(/\S+/g)?.map(test)).filter(Boolean);
  return (key, name) => !groups.length || groups.some((tests) => tests.every((t) => t(key, name)));
}

function variantsOf(view) {
  const matches = matcher(view.variants);
  return variants.filter(({ label }) => matches(label.toLowerCase(), label.split(" ")[0]));
}

function rowsOf(view) {
  const matches = matcher(view.functions), columns = variantsOf(view);
  return rows.filter((row) =>
    columns.length && (!view.library || row.library === view.library) && matches(row.key, row.name) &&
    (!view.missing || columns.some((variant) => isMissing(row, variant))));
}

function whyEmpty(view) {
  if (!rows.length) return "These libraries export nothing.";
  if (!variantsOf(view).length) {
    return `No variant matches \u201c${view.variants}\u201d. Their names are like \u201c${variants.at(-1).label}\u201d.`;
  }
  const count = (changes) => rowsOf({ ...view, missing: "", ...changes }).length;
  if (count({})) {
    return `Every shown variant has all the functions that match (${grouped(count({}))}). ` +
      "Untick \u201cOnly those missing somewhere\u201d to see them.";
  }
  if (count({ library: "" })) {
    return `No function of ${view.library} matches, but other libraries have ${grouped(count({ library: "" }))}. ` +
      "Set Library to \u201call\u201d to see them.";
  }
  return `No function matches \u201c${view.functions}\u201d. ` + (isPattern(view.functions)
    ? "A pattern must cover the whole name, in the same case, as *sin* does."
    : "Every word must be part of the name or of its library. A comma starts an alternative.");
}
