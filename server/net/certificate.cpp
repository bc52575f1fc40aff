#include "net/certificate.hpp"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <memory>

#include "formats/text_file.hpp"
#include "language/check.hpp"

namespace isqs {
namespace {

template <auto Free>
struct FreedBy {
  template <class T>
  void operator()(T* owned) const {
    Free(owned);
  }
};
using Bytes = std::unique_ptr<BIO, FreedBy<BIO_free>>;
using Link = std::unique_ptr<X509, FreedBy<X509_free>>;
using Key = std::unique_ptr<EVP_PKEY, FreedBy<EVP_PKEY_free>>;

Error unfit(const std::string& file, std::string_view problem) {
  ERR_clear_error();
  return {Reason::kInvalidArgument, fmt::format("cannot use {} for TLS: {}", quote(file), problem)};
}

Bytes no_bytes() { return Bytes(BIO_new(BIO_s_mem())); }

std::string text_of(const Bytes& bytes) {
  char* text = nullptr;
  const long size = BIO_get_mem_data(bytes.get(), &text);
  return {text, static_cast<std::size_t>(size)};
}

Result<Bytes> bytes_in(const std::string& path) {
  const Result<SourceFile> file = read_text_file(path);
  if (!file) return file.error();
  Bytes bytes = no_bytes();
  BIO_write(bytes.get(), file->text.data(), static_cast<int>(file->text.size()));
  return bytes;
}

/// Keeps OpenSSL from asking at the terminal.
int refuse_passphrase(char*, int, int, void* asked) {
  *static_cast<bool*>(asked) = true;
  return -1;
}

Result<std::vector<Link>> read_chain(const std::string& path) {
  const Result<Bytes> bytes = bytes_in(path);
  if (!bytes) return bytes.error();
  std::vector<Link> chain;
  bool asked = false;
  while (Link link{PEM_read_bio_X509(bytes->get(), nullptr, refuse_passphrase, &asked)}) {
    chain.push_back(std::move(link));
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    return unfit(path, "a certificate in it is damaged");
  }
  if (chain.empty()) return unfit(path, "it holds no certificate in PEM, which begins -----BEGIN CERTIFICATE-----");
  ERR_clear_error();
  return chain;
}

Result<Key> read_key(const std::string& path) {
  const Result<Bytes> bytes = bytes_in(path);
  if (!bytes) return bytes.error();
  bool asked = false;
  if (Key key{PEM_read_bio_PrivateKey(bytes->get(), nullptr, refuse_passphrase, &asked)}) return key;
  return unfit(path, asked ? "the key has a passphrase, which `openssl pkey` can remove"
                           : "it holds no private key in PEM, which begins -----BEGIN PRIVATE KEY-----");
}

std::string text_of(const ASN1_TIME* time) {
  const Bytes bytes = no_bytes();
  ASN1_TIME_print(bytes.get(), time);
  return text_of(bytes);
}

Result<void> check_own(X509* own, const std::string& path) {
  if (const ASN1_TIME* end = X509_get0_notAfter(own); X509_cmp_current_time(end) < 0) {
    return unfit(path, "the certificate expired on " + text_of(end));
  }
  if (const ASN1_TIME* start = X509_get0_notBefore(own); X509_cmp_current_time(start) > 0) {
    return unfit(path, "the certificate is not valid until " + text_of(start));
  }
  // This is where a key that is too short is found.
  const std::unique_ptr<SSL_CTX, FreedBy<SSL_CTX_free>> trial(SSL_CTX_new(TLS_server_method()));
  if (SSL_CTX_use_certificate(trial.get(), own) == 1) return {};
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  return unfit(path, reason != nullptr ? reason : "OpenSSL refuses the certificate");
}

std::vector<std::string> names_in(const X509* own) {
  const std::unique_ptr<GENERAL_NAMES, FreedBy<GENERAL_NAMES_free>> listed(
      static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(own, NID_subject_alt_name, nullptr, nullptr)));
  std::vector<std::string> names;
  for (int index = 0; listed && index < sk_GENERAL_NAME_num(listed.get()); ++index) {
    const GENERAL_NAME* name = sk_GENERAL_NAME_value(listed.get(), index);
    if (name->type != GEN_DNS) continue;
    names.emplace_back(reinterpret_cast<const char*>(ASN1_STRING_get0_data(name->d.dNSName)),
                       ASN1_STRING_length(name->d.dNSName));
  }
  return names;
}

}  // namespace

Result<Certificate> Certificate::load(const std::string& chain_file, const std::string& key_file) {
  const auto chain = read_chain(chain_file);
  if (!chain) return chain.error();
  const Result<Key> key = read_key(key_file);
  if (!key) return key.error();
  X509* own = chain->front().get();
  if (X509_check_private_key(own, key->get()) != 1) {
    return unfit(key_file, "the key does not match the first certificate in " + quote(chain_file));
  }
  if (auto fit = check_own(own, chain_file); !fit) return fit.error();

  const Bytes chain_text = no_bytes();
  for (const Link& link : *chain) PEM_write_bio_X509(chain_text.get(), link.get());
  const Bytes key_text = no_bytes();
  PEM_write_bio_PrivateKey(key_text.get(), key->get(), nullptr, nullptr, 0, nullptr, nullptr);
  return Certificate{text_of(chain_text), text_of(key_text), names_in(own)};
}

}  // namespace isqs
