#include "modules/transfer/agent/parts.hpp"

#include "modules/transfer/agent/archive_reader.hpp"
#include "modules/transfer/agent/client.hpp"

namespace drover::modules {

void use_agent_parts() {
  use_http_client(fetch_url);
  use_archive_reader(read_with_libarchive);
}

}  // namespace drover::modules
