#include "cli/models.hpp"
#include "cli/workspace.hpp"

namespace isqs::testing {
namespace {

TEST_CASE_FIXTURE(Workspace, "help and the version are not errors, and no command is") {
  CHECK(run("isqs --version").out.starts_with("isqs 0."));
  CHECK(has(run("isqs --help").out, "pipeline"));
  CHECK(has(run("isqs run --help").out, "--every"));
  CHECK(run("isqs run --help").status == 0);
  CHECK(run("isqs").status == 2);
  CHECK(run("isqs fly").status == 2);
}

TEST_CASE_FIXTURE(Workspace, "bundled scenarios are found by name from any folder") {
  CHECK(run("isqs check pipeline tank").out == "pipeline: ok\ntank: ok\n");
  const Outcome unknown = run("isqs check pipelin");
  CHECK(unknown.status == 2);
  CHECK(has(unknown.err, "pipeline"));
}

TEST_CASE_FIXTURE(Workspace, "a library passes the check, but cannot be run") {
  write("parts.isq", "part Weight { parameter mass = 1 kg }");
  CHECK(run("isqs check parts.isq").status == 0);
  const Outcome outcome = run("isqs run parts.isq");
  CHECK(outcome.status == 2);
  CHECK(has(outcome.err, "no scenario"));
}

TEST_CASE_FIXTURE(Workspace, "the check makes the parts, and finds what only that shows") {
  write("m.isq", "part Valve { input opening = 0 in 0..1 }\nscenario S { parameter k = 2\nv: Valve(opening = k) }");
  const Outcome outcome = run("isqs check m.isq");
  CHECK(outcome.status == 2);
  CHECK(has(outcome.err, "opening"));
  CHECK(run("isqs check m.isq --set k=0.5").status == 0);
}

TEST_CASE_FIXTURE(Workspace, "a file of the user's is never taken for a section of a bundled domain") {
  write("main.isq", "import electrical\nimport \"electrical/wiring.isq\"\nscenario S { a: Resistor; b: Mine }");
  CHECK(has(run("isqs check main.isq").err, "cannot import"));
  write("electrical/wiring.isq", "part Mine { }");
  CHECK(run("isqs check main.isq").status == 0);
}

TEST_CASE_FIXTURE(Workspace, "an import is beside its importer, and is one file however it is reached") {
  write("plant/lib/weight.isq", "import \"../main.isq\"\npart Weight { parameter mass = 1 kg }");
  write("plant/lib/load.isq", "import \"weight.isq\"\npart Load extends Weight { }");
  write("plant/main.isq",
        "import \"lib/load.isq\"\nimport \"./lib/../lib/weight.isq\"\nscenario S { a: Load; b: Weight }");
  CHECK(run("isqs run ./plant/main.isq --until 0 --vars a.mass").out == "time,a.mass\n0,1\n");
}

TEST_CASE_FIXTURE(Workspace, "a bundled scenario can be imported and extended") {
  write("m.isq", "import pipeline\nscenario Mine extends Pipeline(inlet.opening = 0.5) { }");
  CHECK(run("isqs run m.isq --until 0 --vars inlet.opening").out == "time,inlet.opening\n0,0.5\n");
}

TEST_CASE_FIXTURE(Workspace, "a model that was saved as UTF-16 is read") {
  std::string wide = "\xFF\xFE";
  for (const char letter : std::string(kFilling)) wide += {letter, '\0'};
  write("m.isq", wide);
  CHECK(run("isqs check m.isq").status == 0);
}

TEST_CASE_FIXTURE(Workspace, "what cannot be read is named, and the other models are still checked") {
  write("folder.isq/file", "");
  const Outcome outcome = run("isqs check absent.isq folder.isq pipeline");
  CHECK(outcome.status == 2);
  CHECK(has(outcome.err, "absent.isq: No such file"));
  CHECK(has(outcome.err, "folder.isq: Is a directory"));
  CHECK(outcome.out == "pipeline: ok\n");
}

}  // namespace
}  // namespace isqs::testing
