#include "net/secret.hpp"

#include <fmt/format.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <array>
#include <stdexcept>
#include <vector>

namespace isqs {

std::string random_digits(int bytes) {
  std::vector<unsigned char> random(bytes);
  if (RAND_bytes(random.data(), bytes) != 1) throw std::runtime_error("the system gives no random numbers");
  return fmt::format("{:02x}", fmt::join(random, ""));
}

std::string hash_of(std::string_view token) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  if (SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), hash.data()) == nullptr) {
    throw std::runtime_error("OpenSSL has no SHA-256");
  }
  return fmt::format("{:02x}", fmt::join(hash, ""));
}

}  // namespace isqs
