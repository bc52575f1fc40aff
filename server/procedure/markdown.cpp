#include <fmt/format.h>

#include <cctype>

#include "cognition/phrases.hpp"
#include "procedure/document.hpp"

namespace isqs::procedure {
namespace {

using Kind = Element::Kind;

/// So that it shows as it is, with what stands between backticks as code.
std::string plain(std::string_view text) {
  const std::string line = single_spaced(text);
  std::string safe;
  for (std::size_t at = line.starts_with(' ') ? 1 : 0; at < line.size(); ++at) {
    const std::size_t close = line[at] == '`' ? line.find('`', at + 1) : std::string::npos;
    if (close != std::string::npos && close > at + 1 && !safe.ends_with('`')) {
      safe += line.substr(at, close - at + 1);
      at = close;
      continue;
    }
    const bool could_open_block =
        safe.find_first_not_of("0123456789") == std::string::npos &&
        (safe.empty() ? "-+=" : std::string_view(".)")).find(line[at]) != std::string_view::npos &&
        (safe.empty() || at + 1 == line.size() || line[at + 1] == ' ');
    if (could_open_block || std::string_view("\\`*_[]<>&#|~$").find(line[at]) != std::string_view::npos) safe += '\\';
    safe += line[at];
  }
  return safe;
}

std::string labelled(const std::string& label, const std::string& text) {
  return label.empty() ? plain(text) : fmt::format("**{}{}** {}", plain(label), text.empty() ? "" : ":", plain(text));
}

std::string bullets(const std::vector<Element::Item>& items, const std::string& margin) {
  std::string text;
  for (const Element::Item& item : items) text += fmt::format("{}- {}\n", margin, labelled(item.label, item.text));
  return text;
}

std::string percent_encoded(const std::string& text) {
  std::string address;
  for (const unsigned char byte : text) {
    const bool is_safe =
        std::isalnum(byte) != 0 || std::string_view("-_.,/=").find(static_cast<char>(byte)) != std::string_view::npos;
    address += is_safe ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return address;
}

}  // namespace

std::string to_markdown(const Document& document, const FigureStore& store) {
  std::string text = fmt::format("# {}\n\n{}\n", plain(document.title), plain(document.subtitle));
  std::string addresses;
  int figures = 0;
  for (const Element& element : document.elements) {
    text += '\n';
    switch (element.kind) {
      case Kind::kSection:
      case Kind::kStage:
        text += fmt::format("{} {}\n", element.kind == Kind::kSection ? "##" : "###", plain(element.text));
        break;
      case Kind::kParagraph:
        text += labelled(element.label, element.text) + "\n";
        break;
      case Kind::kList:
        text += bullets(element.items, "");
        break;
      case Kind::kStep:
        // Markdown numbers only the outermost steps.
        text +=
            fmt::format("{}. {}\n{}", element.label, plain(element.text),
                        bullets(element.items, std::string(element.depth == 0 ? element.label.size() + 2 : 0, ' ')));
        break;
      case Kind::kWarning:
      case Kind::kNotice:
        text += fmt::format("> **{}: {}**\n>\n{}", element.kind == Kind::kWarning ? "WARNING" : "NOTICE",
                            plain(element.text), bullets(element.items, "> "));
        break;
      case Kind::kFigure:
        ++figures;
        text += fmt::format("![Schematic {0}]{1}\n\n*Figure {0}. {2}*\n", figures,
                            store ? fmt::format("({})", percent_encoded(store(figures, element.svg)))
                                  : fmt::format("[figure-{}]", figures),
                            plain(element.text));
        if (!store)
          addresses += fmt::format("\n[figure-{}]: data:image/svg+xml,{}\n", figures, percent_encoded(element.svg));
        break;
    }
  }
  return text + addresses;
}

}  // namespace isqs::procedure
