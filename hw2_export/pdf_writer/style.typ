#set page(margin: (x: 1.9cm, y: 1.8cm), numbering: "1 / 1")
#set text(font: "Libertinus Serif", size: 10pt)
// Tall lines with little leading stay evenly spaced around inline formulas.
#set text(top-edge: 0.85em, bottom-edge: -0.3em)
#set par(leading: 0.1em, spacing: 0.55em)
#show heading.where(level: 1): set text(18pt)
#show heading.where(level: 2): set text(13pt)
#show heading.where(level: 3): set text(11.5pt)
#set enum(numbering: "1.A.a.i.") // by nesting depth, as in JupyterLab

#let min-font-size = 6pt
#let max-image-height = 22cm // fits on Letter paper below a heading and a paragraph

#let monospace(body) = text(font: "DejaVu Sans Mono", size: 0.8em, body)
#let breakable-word(word) = word.clusters().chunks(8).map(array.join).join(box())
// A box wraps only if it is wider than a line. It cannot span pages, hence the limit.
#let unbroken-number(number) = {
  if number.len() <= 120 { box(breakable-word(number)) } else { breakable-word(number) }
}
// Not `set block`, which would also resize the blocks in a heading's formulas and images.
#let heading-block(width, it) = block(width: width, above: 0.9em, below: 0.35em, it.body)
#show heading: heading-block.with(100%) // full width, so that its text can be centered
#let quote-block(width, it) = block(
  width: width,
  stroke: (left: 2pt + silver),
  inset: (x: 1em),
  it.body,
)
#show quote: quote-block.with(100%)
#let filled-block(fill: none, body) = block(width: 100%, fill: fill, inset: 4pt, body)
#let figure-block(body) = block(width: 100%, align(center, body))
#let direction-block(direction, body) = block(width: 100%, {
  set text(dir: direction)
  body
})
#let keep-with-next(body) = block(width: 100%, sticky: true, body) // no page break after it

#let code-block(shaded: false, breakable: false, body) = block(
  width: 100%,
  breakable: breakable,
  inset: (x: 6pt, y: 4pt),
  radius: 2pt,
  fill: if shaded { luma(246) },
  stroke: if not shaded { (left: 1pt + silver) },
  {
    set par(leading: 0.12em)
    set text(black) if shaded
    monospace(body)
  },
)

// Renders a formula's SVG over its LaTeX in transparent text, for search and bookmarks.
#let inline-formula(
  file,
  alt,
  width: 1em,
  aspect-ratio: 1,
  vertical-align: 0em,
  margin: 0em,
  margin-block: none,
) = {
  if margin-block == none { margin-block = margin }
  let width-per-character = (width + 2 * margin).em / calc.max(alt.len(), 1)
  let font-size = calc.clamp(2 * width-per-character, 0.02, 1) * 1em
  box(baseline: -vertical-align, {
    let transparent-text = text(font-size, fill: rgb(0, 0, 0, 0), bottom-edge: "baseline", alt)
    place(bottom + left, dy: vertical-align, transparent-text)
    layout(available => {
      let inner-width = (width + 2 * margin).to-absolute()
      let height = width.to-absolute() / aspect-ratio
      let scale-factor = calc.min(
        1,
        available.width / calc.max(inner-width, 1pt),
        max-image-height / height,
      )
      if scale-factor < 1 and scale-factor * text.size < min-font-size {
        if height * scale-factor < max-image-height - 1pt {
          panic("a formula is too wide for a font size of 6 pt, so break it into lines")
        }
        panic("a formula is too tall for one page at 6 pt, so split it in two")
      }
      let scaled-image = image(file, alt: alt, width: scale-factor * width)
      pad(x: scale-factor * margin, y: scale-factor * margin-block, scaled-image)
    })
  })
}

// Centers `body` at its own width, since 100% of an unmeasured table column is 0.
#let display-block(body) = align(center, block(spacing: 0.8em, {
  set par(leading: 0.5em)
  body
}))
#let display-formula(..arguments) = display-block(inline-formula(..arguments))

// Sizes an image as a browser does. `pixels` is a bitmap's longer side; Typst would use its dpi.
#let sized-image(file, alt, pixels: none, width: none, height: none, aspect-ratio: none) = box(
  layout(available => {
    let natural-size = measure(image(file))
    let ratio = aspect-ratio
    if ratio == none { ratio = natural-size.width / natural-size.height }
    let requested-width = if type(width) == length {
      width
    } else if width != none {
      width * calc.min(available.width, 18cm)
    } else if height != none {
      height * ratio
    } else if pixels != none {
      pixels * 0.75pt * calc.min(ratio, 1)
    } else {
      natural-size.width
    }
    let fitted-width = calc.min(requested-width, available.width, max-image-height * ratio)
    let fitted-height = fitted-width / ratio
    image(file, alt: alt, width: fitted-width, height: fitted-height, fit: "stretch")
  }),
)

// Renders a table. `widths` is each column's minimum in characters, used if it must wrap.
// For a segment of a split table, `shared-width` is the widest segment's sum of those.
#let data-table(widths, shared-width, header-row-count, ..cells) = layout(available => {
  let is-segment = shared-width != none
  let total-width = if is-segment { shared-width } else { widths.sum() }
  let font-size = calc.min(text.size, available.width / total-width / 0.56)
  let rule-color = text.fill
  let build-table(columns, padding) = block(stroke: (y: 0.7pt + rule-color), {
    // At full width, these would stretch their column.
    show heading: heading-block.with(auto)
    show quote: quote-block.with(auto)
    table(
      columns: columns,
      inset: (x: padding, y: 0.1em),
      align: start + horizon,
      stroke: (x, y) => if y == header-row-count - 1 { (bottom: 0.4pt + rule-color) },
      ..cells,
    )
  })
  let natural-table = build-table(widths.len(), 0.7em)
  if is-segment { natural-table = text(font-size, natural-table) }
  let size = measure(natural-table)
  let fits = size.width <= available.width
  if font-size < min-font-size and (is-segment or not fits) {
    panic("a table is too wide for 6 pt, so move it out of its list, quote or table")
  }
  if fits {
    block(width: 100%, breakable: size.height > 9cm, align(center, natural-table))
  } else {
    set text(font-size)
    build-table(widths.map(width => width * 1fr), 0.4em)
  }
})
