#pragma once

#include <curl/curl.h>

namespace drover::async {

/// The system's libcurl, which is loaded when it is first needed. It brings some fifty libraries
/// with it, and most starts of drover need none of them.
class Libcurl {
  void* address_of(const char* name) const;

  template <typename Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(address_of(name));
  }

  void* library_;

 public:
  /// Throws `not_supported`, naming the package, if it is missing or too old.
  Libcurl();

// NOLINTBEGIN(bugprone-macro-parentheses): it declares a member.
#define DROVER_FROM_CURL(name) \
  decltype(curl_##name)* name = find<decltype(curl_##name)>("curl_" #name)
  // NOLINTEND(bugprone-macro-parentheses)
  DROVER_FROM_CURL(easy_cleanup);
  DROVER_FROM_CURL(easy_escape);
  DROVER_FROM_CURL(easy_getinfo);
  DROVER_FROM_CURL(easy_init);
  DROVER_FROM_CURL(easy_option_by_id);
  DROVER_FROM_CURL(easy_reset);
  DROVER_FROM_CURL(easy_setopt);
  DROVER_FROM_CURL(easy_strerror);
  DROVER_FROM_CURL(free);
  DROVER_FROM_CURL(multi_add_handle);
  DROVER_FROM_CURL(multi_cleanup);
  DROVER_FROM_CURL(multi_info_read);
  DROVER_FROM_CURL(multi_init);
  DROVER_FROM_CURL(multi_perform);
  DROVER_FROM_CURL(multi_poll);
  DROVER_FROM_CURL(multi_remove_handle);
  DROVER_FROM_CURL(multi_wakeup);
  DROVER_FROM_CURL(slist_append);
  DROVER_FROM_CURL(slist_free_all);
#undef DROVER_FROM_CURL
};

const Libcurl& libcurl();

}  // namespace drover::async
