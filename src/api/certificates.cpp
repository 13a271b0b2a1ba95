#include "api/certificates.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>

#include "base/error.hpp"
#include "base/random.hpp"

namespace drover::api {
namespace {

/// Throws if an OpenSSL call returned zero or null.
template <typename Result>
Result openssl_checked(Result result) {
  if (result) return result;
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  throw Error(ErrorKind::failed, "cannot make a certificate: {}",
              reason != nullptr ? reason : "OpenSSL gave no reason");
}

template <typename T>
using OpensslOwned = std::shared_ptr<T>;

template <typename T, typename Free>
OpensslOwned<T> openssl_owned(T* object, Free free) {
  return {openssl_checked(object), free};
}

struct CertifiedKey {
  OpensslOwned<X509> certificate;
  OpensslOwned<EVP_PKEY> key;
};

OpensslOwned<BIO> bio_reading(const std::string& text) {
  return openssl_owned(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free);
}

std::string text_in(BIO* bio) {
  char* data = nullptr;
  const long size = BIO_get_mem_data(bio, &data);
  return {data, data + size};
}

CertifiedKey from_pem(const Identity& identity) {
  const auto certificate = bio_reading(identity.certificate);
  const auto key = bio_reading(identity.private_key);
  return {
      openssl_owned(PEM_read_bio_X509(certificate.get(), nullptr, nullptr, nullptr), X509_free),
      openssl_owned(PEM_read_bio_PrivateKey(key.get(), nullptr, nullptr, nullptr), EVP_PKEY_free)};
}

Identity to_pem(const CertifiedKey& subject) {
  const auto certificate = openssl_owned(BIO_new(BIO_s_mem()), BIO_free);
  const auto key = openssl_owned(BIO_new(BIO_s_mem()), BIO_free);
  openssl_checked(PEM_write_bio_X509(certificate.get(), subject.certificate.get()));
  openssl_checked(PEM_write_bio_PrivateKey(key.get(), subject.key.get(), nullptr, nullptr, 0,
                                           nullptr, nullptr));
  return {text_in(certificate.get()), text_in(key.get())};
}

/// A new key, and a certificate for it that is not yet signed.
CertifiedKey draft_certificate(const std::string& name, Timestamp now) {
  // A new machine's clock may be well behind until it has synchronised.
  constexpr int days_back_dated = 7;
  constexpr int days_valid = 365;
  std::time_t seconds = now / 1000;

  CertifiedKey draft{openssl_owned(X509_new(), X509_free),
                     openssl_owned(EVP_EC_gen("P-256"), EVP_PKEY_free)};
  X509* certificate = draft.certificate.get();
  const std::uint64_t serial = std::stoull(SecureRandom().token().substr(0, 16), nullptr, 16);
  openssl_checked(X509_set_version(certificate, X509_VERSION_3));
  openssl_checked(ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial));
  openssl_checked(
      X509_time_adj_ex(X509_getm_notBefore(certificate), -days_back_dated, 0, &seconds));
  openssl_checked(X509_time_adj_ex(X509_getm_notAfter(certificate), days_valid, 0, &seconds));
  openssl_checked(X509_set_pubkey(certificate, draft.key.get()));
  openssl_checked(X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                                             reinterpret_cast<const unsigned char*>(name.c_str()),
                                             -1, -1, 0));
  return draft;
}

/// Extensions are written as in OpenSSL's x509v3_config(5).
Identity sign_certificate(const CertifiedKey& subject, const CertifiedKey& issuer,
                          const std::vector<std::pair<int, std::string>>& extensions) {
  X509* certificate = subject.certificate.get();
  openssl_checked(
      X509_set_issuer_name(certificate, X509_get_subject_name(issuer.certificate.get())));
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer.certificate.get(), certificate, nullptr, nullptr, 0);
  for (const auto& [id, text] : extensions) {
    const auto extension = openssl_owned(X509V3_EXT_conf_nid(nullptr, &context, id, text.c_str()),
                                         X509_EXTENSION_free);
    openssl_checked(X509_add_ext(certificate, extension.get(), -1));
  }
  openssl_checked(X509_sign(certificate, issuer.key.get(), EVP_sha256()));
  return to_pem(subject);
}

}  // namespace

Identity make_authority(Timestamp now) {
  const CertifiedKey authority = draft_certificate("drover CA " + SecureRandom().token(), now);
  // RFC 5280's date for a certificate that has no end.
  openssl_checked(ASN1_TIME_set_string_X509(X509_getm_notAfter(authority.certificate.get()),
                                            "99991231235959Z"));
  return sign_certificate(authority, authority,
                          {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                           {NID_key_usage, "critical,keyCertSign"},
                           {NID_subject_key_identifier, "hash"}});
}

Identity make_controller_identity(const Identity& authority, Timestamp now) {
  return sign_certificate(draft_certificate(controller_host_name, now), from_pem(authority),
                          {{NID_basic_constraints, "critical,CA:FALSE"},
                           {NID_key_usage, "critical,digitalSignature"},
                           {NID_ext_key_usage, "serverAuth"},
                           {NID_subject_alt_name, fmt::format("DNS:{}", controller_host_name)},
                           {NID_subject_key_identifier, "hash"},
                           {NID_authority_key_identifier, "keyid"}});
}

IdentitySource renewing_identity(Identity authority, const async::Clock& clock) {
  return [authority = std::move(authority), &clock, current = Identity(),
          made = Timestamp()]() mutable {
    const Duration age(clock.now() - made);
    if (current.certificate.empty() || age < 0ms || age > std::chrono::days(30)) {
      current = make_controller_identity(authority, clock.now());
      made = clock.now();
    }
    return current;
  };
}

}  // namespace drover::api
