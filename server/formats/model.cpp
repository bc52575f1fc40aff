#include "formats/model.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "formats/bundle.hpp"
#include "formats/epanet.hpp"
#include "formats/text_file.hpp"

namespace isqs {
namespace {

namespace fs = std::filesystem;

/// Ends the name of an EPANET file's translation.
constexpr const char* kTranslated = " (as isq)";
constexpr std::string_view kBundledScenarioFolder = "<scenarios>/";

bool is_epanet(const std::string& name) { return strcasecmp(fs::path(name).extension().c_str(), ".inp") == 0; }

const BundledFile* find_bundled(std::span<const BundledFile> files, std::string_view name) {
  const auto found = std::ranges::find(files, name, &BundledFile::name);
  return found == files.end() ? nullptr : &*found;
}

std::string names_of(std::span<const BundledFile> files) {
  std::string names;
  for (const BundledFile& file : files) names += fmt::format("{}{}", names.empty() ? "" : ", ", file.name);
  return names;
}

SourceFile bundled_source(std::string_view folder, const BundledFile& file) {
  return {fmt::format("{}{}.isq", folder, file.name), std::string(file.text)};
}

fs::path imported_path(const Import& request) {
  return (fs::path(request.importer).parent_path() / request.name).lexically_normal();
}

bool wants_bundled(const Import& request) {
  return request.bundled || request.importer.starts_with(kBundledDomainFolder);
}

Result<SourceFile> import_bundled(const Import& request) {
  const fs::path section = imported_path(request).lexically_relative(kBundledDomainFolder).replace_extension();
  const BundledFile* file = request.bundled ? find_bundled(bundled_domains(), request.name)
                                            : find_bundled(bundled_domain_sections(), section.string());
  if (file != nullptr) return bundled_source(kBundledDomainFolder, *file);
  if (const BundledFile* scenario = request.bundled ? find_bundled(bundled_scenarios(), request.name) : nullptr)
    return bundled_source(kBundledScenarioFolder, *scenario);
  return Error{Reason::kInvalidModel,
               fmt::format("there is no bundled domain {0}; there are {1}. For a file, write import \"{0}.isq\"",
                           request.name, names_of(bundled_domains()))};
}

Result<SourceFile> import_given(const Import& request, const SourceFile& main, const std::vector<SourceFile>& files) {
  if (wants_bundled(request)) return import_bundled(request);
  const std::string wanted = imported_path(request).string();
  const auto is_wanted = [&](const SourceFile& file) {
    const std::string name = fs::path(file.name).lexically_normal().string();
    return name == wanted || name == wanted + kTranslated;
  };
  if (is_wanted(main)) return main;
  if (const auto found = std::ranges::find_if(files, is_wanted); found != files.end()) return as_isq(*found);
  return Error{Reason::kInvalidModel,
               fmt::format("cannot import {}: a model that is sent as text may import only bundled domains and the "
                           "files sent with it",
                           quote(request.name))};
}

/// Reads imports from the disk. A file keeps the name under which it was first reached, however it is reached again.
class DiskLoader {
 public:
  explicit DiskLoader(const std::string& main) { name_of(main); }

  Result<SourceFile> operator()(const Import& request) {
    if (wants_bundled(request)) return import_bundled(request);
    auto file = read_text_file(name_of(imported_path(request)));
    if (!file) return file;
    return as_isq(std::move(*file));
  }

 private:
  const std::string& name_of(const fs::path& path) {
    std::error_code missing;
    const fs::path identity = fs::canonical(path, missing);
    return names_.try_emplace(missing ? path.string() : identity.string(), path.string()).first->second;
  }

  std::map<std::string, std::string> names_;
};

bool same_request(const Import& a, const Import& b) {
  return a.name == b.name && a.bundled == b.bundled && a.importer == b.importer;
}

Result<Model> check_recording(SourceFile main, const SourceLoader& loader) {
  Model model{.name = fs::path(main.name).stem().string(), .epanet = main.name.ends_with(kTranslated)};
  model.sources.main = main;
  auto program = check_program(std::move(main), [&](const Import& request) {
    auto file = loader(request);
    if (file) model.sources.imports.push_back({request, *file});
    return file;
  });
  if (!program) return program.error();
  model.program = std::move(*program);
  return model;
}

Result<Model> translate_and_check(SourceFile source, const SourceLoader& loader) {
  auto main = as_isq(std::move(source));
  if (!main) return main.error();
  return check_recording(std::move(*main), loader);
}

}  // namespace

Result<SourceFile> as_isq(SourceFile source) {
  if (!is_epanet(source.name)) return source;
  auto text = epanet_to_isq(source);
  if (!text) return text.error();
  // Line numbers are those of the translation, so the name must not be taken for the file's.
  return SourceFile{source.name + kTranslated, std::move(*text)};
}

Result<Model> load_model(const std::string& path_or_name) {
  std::error_code unknown;
  const fs::path path(path_or_name);
  const bool is_word = !path.has_extension() && !path.has_parent_path();
  if (is_word && !fs::is_regular_file(path, unknown)) return load_bundled_model(path_or_name);

  auto file = read_text_file(path_or_name);
  if (!file) return file.error();
  return translate_and_check(std::move(*file), DiskLoader(path_or_name));
}

Result<Model> load_bundled_model(std::string_view name) {
  const BundledFile* file = find_bundled(bundled_scenarios(), name);
  if (file == nullptr) {
    return Error{Reason::kUnknownName, fmt::format("there is no bundled scenario {}; there are {}", quote(name),
                                                   names_of(bundled_scenarios()))};
  }
  return load_model_text(bundled_source(kBundledScenarioFolder, *file));
}

Result<Model> load_model_text(const SourceFile& source, const std::vector<SourceFile>& files) {
  return translate_and_check(source, [&](const Import& request) { return import_given(request, source, files); });
}

Result<Model> reload_model(const ModelSources& sources) {
  return check_recording(sources.main, [&](const Import& request) -> Result<SourceFile> {
    for (const ImportedSource& source : sources.imports) {
      if (same_request(source.request, request)) return source.file;
    }
    return Error{Reason::kInvalidModel, fmt::format("{} was not stored with the model", quote(request.name))};
  });
}

Result<void> require_scenario(const Model& model) {
  if (model.program->scenario != nullptr) return {};
  return Error{Reason::kInvalidModel,
               fmt::format("{} has no scenario, so there is nothing to run. Put its parts together in "
                           "`scenario Name {{ ... }}`.",
                           model.sources.main.name)};
}

}  // namespace isqs
