// Each recording's timeline, with the waves that were found in it and the candidates that were left out.

// In a larger cohort the timelines start folded.
const MOST_UNFOLDED = 12;

/** @param {WaveSearch} search @param {Candidate} wave */
function rowOfWave(search, wave) {
  return rowNumbers.find((row) => cell(row, "project") === search.project && cell(row, "event_id") === wave.event_id);
}

/** @param {Candidate} candidate */
function confidenceOf(candidate) {
  return candidate.confidence?.toFixed(2) ?? "unknown";
}

/** @param {WaveSearch} search @param {number} width */
function timelineChart(search, width) {
  const curves = search.curves.map((curve) => ({...curve, x: search.x})).filter(({y}) => y.some((value) => value !== null));
  const {plot, x, bottom} = curvesChart(curves, search.clock, {width, top: 20, panelHeight: 104});
  let labelled = -Infinity;
  /** @param {Candidate} candidate @param {string} kind @param {string} title */
  const band = ({from, to}, kind, title) =>
    svg("rect", {class: kind, x: x.at(from), width: Math.max(x.at(to) - x.at(from), 2), y: 18, height: bottom - 18}, svg("title", {}, title));
  for (const wave of search.waves) {
    const label = `${wave.label} (${confidenceOf(wave)})`;
    const [element, row] = [band(wave, "wave", label), rowOfWave(search, wave)];
    plot.prepend(row === undefined ? element : opening(element, row));
    // A label that would run into the one before is left to the list below.
    const start = Math.min(x.at(wave.from), width - 7 * label.length);
    if (start < labelled) continue;
    plot.append(svg("text", {x: start, y: 13}, label));
    labelled = start + 7 * label.length;
  }
  plot.prepend(...search.doubtful.map((candidate) => band(candidate, "doubtful", candidate.reason)));
  return plot;
}

/** @param {Candidate} candidate */
function candidateFacts(candidate) {
  const change = candidate.change === null ? "" : `, change ${candidate.change > 0 ? "+" : ""}${shown(100 * candidate.change)}%`;
  return `frames ${candidate.first_frame}-${candidate.last_frame}, confidence ${confidenceOf(candidate)}${change}`;
}

/** @param {WaveSearch} search */
function candidateList(search) {
  const waves = search.waves.map((wave) => {
    const row = rowOfWave(search, wave);
    const name = row === undefined ? wave.label : opening(html("button", {class: "link"}, cellText(row, "event_label")), row);
    const remark = (wave.accepted ? "; taken because of --accept" : "") + (row === undefined ? "; no longer in the project" : "");
    return html("li", {}, name, `: ${candidateFacts(wave)}${remark}`);
  });
  const doubtful = search.doubtful.map((one) => html("li", {class: "left-out"}, `Left out: ${candidateFacts(one)}. Why: ${one.reason}`));
  return html("ul", {class: "notes"}, ...waves, ...doubtful);
}

const timelines = cohort.searches.map((search) => {
  const waves = search.waves.length > 0 ? counted(search.waves.length, "wave") : "no wave";
  const doubtful = search.doubtful.length > 0 ? `, ${counted(search.doubtful.length, "doubtful candidate")}` : "";
  const body = html("div");
  const element = html("details", {}, html("summary", {}, `${search.project}: ${waves}${doubtful}`), body);
  element.open = cohort.searches.length <= MOST_UNFOLDED;
  let drawnWidth = 0;
  /** @param {number} room */
  const draw = (room) => {
    const width = Math.min(room, 1000);
    if (element.open && width !== drawnWidth) body.replaceChildren(timelineChart(search, (drawnWidth = width)), candidateList(search));
  };
  element.addEventListener("toggle", () => draw(roomOnPage()));
  return {project: search.project, element, draw};
});
