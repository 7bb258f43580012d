#include "coordinator/access/certificates.h"

#include <arpa/inet.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <vector>

#include "absl/strings/str_join.h"
#include "core/service/access_file.h"
#include "core/service/random_text.h"

namespace swellgrid {
namespace {

using Time = std::chrono::system_clock::time_point;

constexpr int kAuthorityDays = 30 * 365;
constexpr int kServerDays = 90;

template <typename T, auto kFree>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(kFree), kFree>>;
using Bio = Owned<BIO, BIO_free>;
using Certificate = Owned<X509, X509_free>;
using Key = Owned<EVP_PKEY, EVP_PKEY_free>;

// A key and its certificate.
struct Credential {
  Key key;
  Certificate certificate;
};

Bio Reading(const std::string& text) { return Bio(BIO_new_mem_buf(text.data(), text.size())); }

// With an empty pass phrase, so that OpenSSL never asks for one.
Key KeyIn(const std::string& pem) {
  return Key(PEM_read_bio_PrivateKey(Reading(pem).get(), nullptr, nullptr, const_cast<char*>("")));
}

std::vector<Certificate> CertificatesIn(const std::string& pem) {
  const Bio text = Reading(pem);
  std::vector<Certificate> certificates;
  while (X509* next = PEM_read_bio_X509(text.get(), nullptr, nullptr, nullptr))
    certificates.emplace_back(next);
  ERR_clear_error();
  return certificates;
}

std::string TextIn(const Bio& memory) {
  char* text = nullptr;
  const size_t size = BIO_get_mem_data(memory.get(), &text);
  return {text, size};
}

std::string PemOf(const Certificate& certificate) {
  const Bio memory(BIO_new(BIO_s_mem()));
  PEM_write_bio_X509(memory.get(), certificate.get());
  return TextIn(memory);
}

std::string PemOf(const Key& key) {
  const Bio memory(BIO_new(BIO_s_mem()));
  PEM_write_bio_PrivateKey(memory.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  return TextIn(memory);
}

int64_t ExpiryOf(const Certificate& certificate) {
  tm time{};
  ASN1_TIME_to_tm(X509_get0_notAfter(certificate.get()), &time);
  return timegm(&time);
}

bool IsNumeric(const std::string& name) {
  in6_addr address{};
  return inet_pton(AF_INET, name.c_str(), &address) == 1 || inet_pton(AF_INET6, name.c_str(), &address) == 1;
}

// Without an issuer it signs itself.
absl::StatusOr<Credential> Issue(const std::string& subject, const Credential* issuer, Time now, int days,
                                 const std::vector<std::pair<int, std::string>>& extensions) {
  Credential made{Key(EVP_EC_gen("P-256")), Certificate(X509_new())};
  if (issuer == nullptr) issuer = &made;
  X509* certificate = made.certificate.get();
  time_t seconds = std::chrono::system_clock::to_time_t(now);
  bool ok = made.key && certificate != nullptr && X509_set_version(certificate, X509_VERSION_3) &&
            ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate),
                                    std::stoull(RandomText(7), nullptr, 16) + 1) &&
            // From yesterday, for clients whose clocks are behind.
            X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, &seconds) &&
            X509_time_adj_ex(X509_getm_notAfter(certificate), days, 0, &seconds) &&
            X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                                       AsBytes(subject).data(), subject.size(), -1, 0) &&
            X509_set_issuer_name(certificate, X509_get_subject_name(issuer->certificate.get())) &&
            X509_set_pubkey(certificate, made.key.get());
  X509V3_CTX context;
  X509V3_set_ctx(&context, issuer->certificate.get(), certificate, nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions) {
    if (!ok) break;
    const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
        X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()));
    ok = extension && X509_add_ext(certificate, extension.get(), -1);
  }
  if (ok && X509_sign(certificate, issuer->key.get(), EVP_sha256()) > 0) return made;
  return absl::InternalError(
      fmt::format("cannot make a certificate: {}", ERR_error_string(ERR_get_error(), nullptr)));
}

// Key and certificate share a file, so that a crash cannot part them.
absl::StatusOr<Credential> Load(const Path& path) {
  SG_ASSIGN_OR_RETURN(const std::string pem, LocalFileSystem().ReadFile(path));
  std::vector<Certificate> certificates = CertificatesIn(pem);
  Key key = KeyIn(pem);
  if (!key || certificates.empty()) return BadInput("{}: it is damaged", path.string());
  return Credential{std::move(key), std::move(certificates.front())};
}

absl::StatusOr<Credential> Save(absl::StatusOr<Credential> made, const Path& path) {
  if (made.ok()) SG_RETURN_IF_ERROR(WritePrivateFile(path, PemOf(made->key) + PemOf(made->certificate)));
  return made;
}

absl::StatusOr<Credential> Authority(const Path& path, Time now) {
  absl::StatusOr<Credential> found = Load(path);
  if (!absl::IsNotFound(found.status())) return found;
  return Save(Issue("swellgrid authority " + RandomText(4), nullptr, now, kAuthorityDays,
                    {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                     {NID_key_usage, "critical,keyCertSign"},
                     {NID_subject_key_identifier, "hash"}}),
              path);
}

bool Serves(X509* certificate, const Credential& authority, const std::set<std::string>& names, Time now) {
  const Owned<GENERAL_NAMES, GENERAL_NAMES_free> listed(
      static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr)));
  time_t renewal = std::chrono::system_clock::to_time_t(now + std::chrono::days(kServerDays / 3));
  const auto covered = [&](const std::string& name) {
    return 1 == (IsNumeric(name) ? X509_check_ip_asc(certificate, name.c_str(), 0)
                                 : X509_check_host(certificate, name.data(), name.size(), 0, nullptr));
  };
  return sk_GENERAL_NAME_num(listed.get()) == std::ssize(names) && std::ranges::all_of(names, covered) &&
         X509_cmp_time(X509_get0_notAfter(certificate), &renewal) > 0 &&
         X509_verify(certificate, authority.key.get()) == 1;
}

}  // namespace

absl::StatusOr<ServerCertificate> OwnCertificate(const Path& state, const std::set<std::string>& names,
                                                 Time now) {
  SG_ASSIGN_OR_RETURN(const Credential authority, Authority(state / "authority.pem", now));
  absl::StatusOr<Credential> server = Load(state / "server.pem");
  if (!server.ok() || !Serves(server->certificate.get(), authority, names, now)) {
    const std::string listed = absl::StrJoin(names, ",", [](std::string* text, const std::string& name) {
      *text += (IsNumeric(name) ? "IP:" : "DNS:") + name;
    });
    server = Save(Issue("swellgrid coordinator", &authority, now, kServerDays,
                        {{NID_basic_constraints, "critical,CA:FALSE"},
                         {NID_key_usage, "critical,digitalSignature"},
                         {NID_ext_key_usage, "serverAuth"},
                         {NID_authority_key_identifier, "keyid"},
                         {NID_subject_alt_name, listed}}),
                  state / "server.pem");
  }
  SG_RETURN_IF_ERROR(server.status());
  return ServerCertificate{{PemOf(server->certificate), PemOf(server->key)},
                           PemOf(authority.certificate),
                           ExpiryOf(server->certificate)};
}

absl::StatusOr<ServerCertificate> LabCertificate(const Path& chain, const Path& key, const Path& authority) {
  ServerCertificate lab;
  SG_ASSIGN_OR_RETURN(lab.identity.chain_pem, LocalFileSystem().ReadFile(chain));
  SG_ASSIGN_OR_RETURN(lab.identity.key_pem, LocalFileSystem().ReadFile(key));
  std::vector<Certificate> certificates = CertificatesIn(lab.identity.chain_pem);
  const Key private_key = KeyIn(lab.identity.key_pem);
  if (certificates.empty()) return BadInput("{}: it holds no certificate in PEM", chain.string());
  if (!private_key) return BadInput("{}: it holds no key in PEM without a pass phrase", key.string());
  if (X509_check_private_key(certificates.front().get(), private_key.get()) != 1) {
    return BadInput("{}: it is not the key of the first certificate in {}", key.string(), chain.string());
  }
  if (X509_cmp_current_time(X509_get0_notAfter(certificates.front().get())) <= 0) {
    return BadInput("{}: the certificate has expired", chain.string());
  }
  lab.expires_at = ExpiryOf(certificates.front());
  if (authority.empty()) {
    if (X509_self_signed(certificates.back().get(), 1) == 1) lab.authority_pem = PemOf(certificates.back());
    return lab;
  }
  SG_ASSIGN_OR_RETURN(const std::string pem, LocalFileSystem().ReadFile(authority));
  // Certificates only: this goes into every access file, and a key may stand beside them.
  for (const Certificate& certificate : CertificatesIn(pem)) lab.authority_pem += PemOf(certificate);
  if (lab.authority_pem.empty()) return BadInput("{}: it holds no certificate in PEM", authority.string());
  return lab;
}

}  // namespace swellgrid
