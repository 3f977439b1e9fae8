{
  const config = (width) => ({
    aria: false,
    background: null,
    font: getComputedStyle(document.body).fontFamily,
    padding: { top: 6, right: 8, bottom: 2, left: 2 },
    view: { stroke: null },
    axis: {
      domainColor: "#cbd2d9", tickColor: "#cbd2d9", gridColor: "#edf0f3", labelColor: "#3e4c59", labelFontSize: 11,
      titleColor: "#616e7c", titleFontSize: 11, titleFontWeight: "normal", titlePadding: 8,
    },
    axisX: { labelOverlap: true, labelSeparation: 6 },
    axisY: { labelLimit: 0.55 * width },
    legend: { labelColor: "#3e4c59", offset: 8 },
    scale: { barBandPaddingInner: 0.25 },
  });

  // Both ends of a name are kept, since derived features differ in their suffix.
  function wrapped(name, room) {
    const letters = [...name];
    if (letters.length <= room) return name;
    const breaks = [" ", "_"].map((mark) => letters.lastIndexOf(mark, room - 1) + 1);
    const cut = breaks.find((place) => letters.length - place <= room) ?? room;
    const rest = letters.length - cut > room ? ["…", ...letters.slice(1 - room)] : letters.slice(cut);
    return [letters.slice(0, cut).join(""), rest.join("")];
  }

  async function draw(chart) {
    chart.dataset.state = "drawing";
    const width = chart.clientWidth;
    const spec = { ...JSON.parse(chart.firstElementChild.textContent), width };
    spec.autosize = { type: "fit-x", contains: "padding" };
    for (const labels of spec.params.filter(({ name }) => name === "rows")) {
      labels.value = labels.value.map((name) => wrapped(name, Math.floor(width / 13)));
    }
    try {
      // `ast` interprets Vega's expressions, because the page's policy forbids eval.
      await vegaEmbed(chart, spec, { actions: false, ast: true, renderer: "svg", config: config(width) });
      chart.dataset.state = "drawn";
    } catch (error) {
      chart.textContent = "This chart could not be drawn.";
      chart.dataset.state = "failed";
      console.error(error);
    }
  }

  // A chart waits while it is folded or has no width, as in a notebook's hidden tab. The page gets a turn after each.
  async function drawUnfolded() {
    for (const chart of document.querySelectorAll(".chart")) {
      if (chart.dataset.state || chart.closest("details:not([open])") || !chart.clientWidth) continue;
      await draw(chart);
      await new Promise((resume) => setTimeout(resume));
    }
  }

  document.addEventListener("toggle", drawUnfolded, true);
  addEventListener("resize", drawUnfolded);
  drawUnfolded();
}
