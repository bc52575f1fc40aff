#include "wire.hpp"

namespace isqs::test {
namespace {

TEST_CASE_FIXTURE(Wire, "a session's schematic follows its wiring, and its figures stay where they are") {
  client::Session session = lab();
  v1::GetSchematicRequest request;
  request.set_session_id(session.id());
  const v1::Schematic before = call(&Stub::GetSchematic, request);
  REQUIRE(before.figures_size() == 6);
  REQUIRE(before.wires_size() == 1);
  CHECK(before.wires(0).connector() == "Pin");
  CHECK(before.wires(0).ports(0) == "low.out");
  CHECK(before.palette().empty());

  session.execute("disconnect load; connect high.out, load.pin; add spare: Basin at (700, 300)");
  request.set_palette(true);
  const v1::Schematic after = call(&Stub::GetSchematic, request);
  REQUIRE(after.figures_size() == 7);
  for (int i = 0; i < before.figures_size(); ++i)
    CHECK(after.figures(i).at().SerializeAsString() == before.figures(i).at().SerializeAsString());
  CHECK(after.figures(6).at().x() == 700);
  REQUIRE(after.wires_size() == 1);
  CHECK(after.wires(0).ports(0) == "high.out");
  CHECK(after.palette().at("Basin") == after.figures(6).symbol());
}

}  // namespace
}  // namespace isqs::test
