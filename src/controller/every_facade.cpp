#include "controller/every_facade.hpp"

namespace drover::controller {

void add_every_facade(Facades& facades, web::Server& web_server) {
  add_session_facades(facades);
  add_controller_facade(facades);
  web::add_web_methods(facades, web_server);
  add_client_queries(facades);
  add_client_additions(facades);
  add_client_changes(facades);
  add_client_exports(facades);
  add_machiner_facade(facades);
  add_deployer_facade(facades);
  add_uniter_facade(facades);
  add_charm_services(facades);
  add_role_services(facades);
  add_client_secrets(facades);
  add_backup_facade(facades);
  add_upgrader_facade(facades);
  add_users_facade(facades);
}

}  // namespace drover::controller
