// Configures MathJax 3 to match JupyterLab's MathJax 4. Python defines macros and readFile.
globalThis.global = globalThis;
// These would hide an error, load a file, or need a browser.
const disabledPackages = "noerrors noundefined autoload html action bussproofs".split(" ");
MathJax = {
  loader: {
    paths: { mathjax: "." },
    require: (file) => (0, eval)(readFile(file)),
    load: ["adaptors/liteDOM", "input/tex-full", "input/mml", "output/svg"],
  },
  tex: {
    packages: { "[-]": disabledPackages },
    require: {
      allow: Object.fromEntries(disabledPackages.map((name) => [name, false])),
    },
    textmacros: { packages: { "[+]": ["textcomp"] } },
    macros,
    environments: { math: ["", ""], displaymath: ["", ""] },
    maxBuffer: 50000,
    maxMacros: 5000,
    formatError: (_, error) => { throw new Error(error.message); },
  },
  svg: { fontCache: "none" },
  startup: { typeset: false },
};
(0, eval)(readFile("startup.js"));
const { startup } = MathJax;

// Wraps a method, so that transform(result, object, ...args) can replace its result.
function wrapMethod({ prototype }, name, transform) {
  const method = prototype[name];
  prototype[name] = function (...args) {
    const result = method.apply(this, args);
    return transform(result, this, ...args) ?? result;
  };
}

function applyPatches() {
  const { core, input, output } = MathJax._;
  wrapMethod(input.tex.TexParser.default, "GetArgument", (argument, _, command) => {
    if (command === "\\begin{array}") return normalizeColumnSpec(argument);
  });
  // A comment without a newline would silently drop the rest of its formula or group.
  for (const mapName of ["special", "text-special"]) {
    const macro = input.tex.MapHandler.MapHandler.getMap(mapName).lookup("%");
    const skipComment = macro.func;
    macro._func = (parser) => {
      if (!parser.string.includes("\n", parser.i)) throw new Error("Unterminated comment");
      skipComment(parser);
    };
  }
  // An operator with a limit, such as arg min, is still spaced as an operator.
  const { AbstractMmlBaseNode, TEXCLASS } = core.MmlTree.MmlNode;
  wrapMethod(AbstractMmlBaseNode, "setTeXclass", (_, node) => {
    const base = node.childNodes[0];
    if (base?.isKind("TeXAtom") && base.getProperty("movablelimits")) {
      node.texClass = TEXCLASS.OP;
    }
  });
  // Letters that the font lacks are rendered one by one, which reverses Hebrew. So such
  // text is rendered as one run in another font, and stretched to an estimated width.
  wrapMethod(output.svg.Wrappers.mtext.SVGmtext, "getVariant", (_, text) => {
    if (!/(?![a-zA-Z])\p{L}/u.test(text.node.getText())) return;
    const [family, italic, bold] = text.font.getCssFont(text.variant);
    text.variant = text.explicitVariant(family, bold && "bold", italic && "italic");
  });
  wrapMethod(output.svg_ts.SVG, "measureText", (size, _, text, variant) => {
    if (variant === "-explicitFont") size.w = estimateWidth(text);
  });
  wrapMethod(output.svg_ts.SVG, "unknownText", (node, _, text, variant) => {
    if (variant !== "-explicitFont") return;
    startup.adaptor.setAttribute(node, "textLength", 1000 * estimateWidth(text));
    startup.adaptor.setAttribute(node, "lengthAdjust", "spacingAndGlyphs");
  });
}

// East Asian characters, capitals, narrow characters, and all others.
const CHARACTER_WIDTHS_EM = [
  [/[^\0-\u2e7f]/, 0.9],
  [/\p{Lu}/u, 0.7],
  [/[\s.,:;'ijlt]/, 0.26],
  [/./, 0.46],
];
function estimateWidth(text) {
  const getWidth = (character) =>
    CHARACTER_WIDTHS_EM.find(([pattern]) => pattern.test(character))[1];
  return [...text].reduce((sum, character) => sum + getWidth(character), 0);
}

// Reduces an array's column spec to l, c, r, | and :. MathJax 3 silently ignores others.
function normalizeColumnSpec(columns) {
  const repeated = /\*\s*\{?(\d{1,3})\}?\s*(\w|\{(?:[^{}]|\{[^{}]*\})*\})/g;
  const spacing = /@\{(\s|~|\\[,:;! ]|\\q?quad|\\hspace\{[^{}]*\})*\}|[{}\s]/g;
  const normalized = columns
    .replace(repeated, (_, count, column) => column.repeat(count))
    .replace(spacing, "");
  if (/^[lcr|:]*$/.test(normalized)) return normalized;
  throw new Error("an array's columns support only l, c, r, | and :");
}

function resetState() {
  startup.getComponents();
  startup.makeMethods();
  startup.output.font.getDelimiter(0x2016).sizes[0] = 0; // avoids too short \| bars
}
let lastFormula;
function parseLatex(latex, display) {
  lastFormula = new startup.document.options.MathItem(latex, startup.input[0], display);
  lastFormula.setMetrics(16, 8, 640, 1e6, 1);
  lastFormula.compile(startup.document);
  return startup.toMML(lastFormula.root);
}
function renderLastFormula() {
  return startup.adaptor.innerHTML(startup.output.typeset(lastFormula, startup.document));
}
function renderMathml(mathml) {
  return startup.adaptor.innerHTML(MathJax.mathml2svg(mathml, { containerWidth: 640 }));
}
