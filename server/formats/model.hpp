#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "language/check.hpp"

namespace isqs {

struct ImportedSource {
  Import request;
  SourceFile file;
};

/// All the text that a model was made from, so that it can be made again after the files have changed.
struct ModelSources {
  SourceFile main;  ///< Always `.isq` text: an EPANET file's is its translation.
  std::vector<ImportedSource> imports;
};

struct Model {
  std::string name;  ///< The bundled scenario's, or the file's without its folder and extension.
  std::shared_ptr<const Program> program;
  ModelSources sources;
  bool epanet = false;  ///< Its scenario's `script` waits for the file's duration.
};

/// Loads what a user names on the command line: a path to an `.isq` or `.inp` file, or a bundled scenario.
Result<Model> load_model(const std::string& path_or_name);

/// Never touches the disk. Fails with `kUnknownName`, listing the scenarios that there are.
Result<Model> load_bundled_model(std::string_view name);

/// Never touches the disk: the text may import bundled domains, and `files` under the names that `load_model` gives
/// them. A name that ends in `.inp` means EPANET.
Result<Model> load_model_text(const SourceFile& source, const std::vector<SourceFile>& files = {});

/// Makes a model again from its recorded sources alone, bundled domains included.
Result<Model> reload_model(const ModelSources& sources);

/// Fails for a library, which has nothing to run.
Result<void> require_scenario(const Model& model);

/// The translation of an EPANET file, or else the source as it is.
Result<SourceFile> as_isq(SourceFile source);

}  // namespace isqs
