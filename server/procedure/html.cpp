#include <fmt/format.h>

#include <utility>

#include "formats/markup.hpp"
#include "procedure/document.hpp"

namespace isqs::procedure {
namespace {

using Kind = Element::Kind;

// The signal colours are those of ANSI Z535. Borders and capitals carry the same meaning in black and white.
constexpr std::string_view kStyle = R"css(
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact }
body { max-width: 820px; margin: 0 auto; padding: 32px 20px; background: #fff; color: #17212e;
       font: 15px/1.45 Inter, system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 28px; line-height: 1.2 }
header p { margin: 6px 0 0; color: #566377 }
h2 { margin: 30px 0 10px; padding-bottom: 4px; border-bottom: 2px solid; font-size: 20px }
h3 { margin: 24px 0 4px; font-size: 17px }
h2, h3, .lead { break-after: avoid }
p, ul { margin: 8px 0 }
ul { padding-left: 22px }
li { margin: 2px 0; break-inside: avoid }
code { padding: 1px 3px; border-radius: 3px; background: #eef1f6; font: 0.9em ui-monospace, monospace }
.task { padding: 8px 0; border-top: 1px solid #dde3ec; break-inside: avoid }
.task, .lead { margin-left: calc(28px * var(--depth)) }
.step { display: grid; grid-template-columns: minmax(30px, max-content) 1fr 18px; gap: 0 10px }
.step::after { grid-area: 1 / 3; width: 18px; height: 18px; margin-top: 2px; border: 1.5px solid; content: "";
               box-sizing: border-box }
.step > b, .step > p { margin: 0; font-size: 16px; font-weight: 600 }
.step > ul { grid-column: 2; margin: 2px 0 0; padding: 0; list-style: none; color: #3c4858; font-size: 14px }
aside { margin: 2px 0 10px; border: 2px solid #17212e; font-size: 14px }
aside > p { margin: 0; padding: 3px 10px; font-weight: 600 }
aside > p b { margin-right: 10px; letter-spacing: 0.06em }
aside ul { margin: 0; padding: 5px 10px; list-style: none }
.warning > p { background: #ff9a1f; color: #000 }
.warning > p b::before { content: "\26A0\FE0E\A0" }
.notice { border-color: #1d5fc2 }
.notice > p { background: #1d5fc2; color: #fff }
figure { margin: 10px 0 16px; padding: 8px; border: 1px solid #dde3ec; break-inside: avoid }
figure > svg { display: block; max-width: 100%; height: auto; max-height: 420px; margin: 0 auto }
figcaption { margin-top: 4px; color: #566377; font-size: 13px }
@page { margin: 16mm; @bottom-right { content: counter(page) " of " counter(pages); font: 9pt sans-serif } }
@media print { body { max-width: none; padding: 0; zoom: 0.86 } }
)css";

std::string labelled(const std::string& label, const std::string& text) {
  return label.empty() ? prose(text)
                       : fmt::format("<b>{}{}</b> {}", prose(label), text.empty() ? "" : ":", prose(text));
}

std::string bullets(const std::vector<Element::Item>& items) {
  std::string html;
  for (const Element::Item& item : items) html += fmt::format("<li>{}</li>\n", labelled(item.label, item.text));
  return items.empty() ? "" : "<ul>\n" + html + "</ul>";
}

}  // namespace

std::string to_html(const Document& document) {
  std::string html = fmt::format(
      "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>{}</title>\n"
      "<style>{}</style>\n</head>\n<body>\n<header><h1>{}</h1><p>{}</p></header>\n",
      escaped(document.title), kStyle, prose(document.title), prose(document.subtitle));
  std::string warnings;
  int figures = 0;
  for (const Element& element : document.elements) {
    switch (element.kind) {
      case Kind::kSection:
      case Kind::kStage:
        html += fmt::format("<h{0}>{1}</h{0}>\n", element.kind == Kind::kSection ? 2 : 3, prose(element.text));
        break;
      case Kind::kParagraph:
        html += fmt::format("<p{}>{}</p>\n",
                            element.depth > 0 ? fmt::format(R"( class="lead" style="--depth: {}")", element.depth) : "",
                            labelled(element.label, element.text));
        break;
      case Kind::kList:
        html += bullets(element.items) + "\n";
        break;
      case Kind::kWarning:
      case Kind::kNotice: {
        const bool is_grave = element.kind == Kind::kWarning;
        warnings += fmt::format("<aside class=\"{}\"><p><b>{}</b> {}</p>{}</aside>\n", is_grave ? "warning" : "notice",
                                is_grave ? "WARNING" : "NOTICE", prose(element.text), bullets(element.items));
        // One that is about a step stays on the same page as that step.
        if (element.label.empty()) html += std::exchange(warnings, "");
        break;
      }
      case Kind::kStep:
        html += fmt::format(
            "<div class=\"task\" style=\"--depth: {}\">\n{}<div class=\"step\"><b>{}.</b> <p>{}</p>{}</div>\n</div>\n",
            element.depth, std::exchange(warnings, ""), escaped(element.label), prose(element.text),
            bullets(element.items));
        break;
      case Kind::kFigure:
        html += fmt::format("<figure>{}<figcaption>Figure {}. {}</figcaption></figure>\n", element.svg, ++figures,
                            prose(element.text));
        break;
    }
  }
  return html + "</body>\n</html>\n";
}

}  // namespace isqs::procedure
