#include "proof/prover.hpp"

namespace isqs {

Finding prove(const Claim& /*claim*/, const ProofLimits& /*limits*/) { return {.reason = "there is no prover"}; }

}  // namespace isqs
