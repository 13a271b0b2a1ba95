/* Code is mapped in large pieces, so what an idle agent has run must lie together. It never runs
   roles or modules, but it does run their initialisers, and those of the C library's parts that
   they pull in. This moves the rest of them out of the way. */
SECTIONS {
  .text.roles : {
    *libdrover_role.a:*(.text .text._Z*)
    *libdrover_play.a:*(.text .text._Z*)
    *libdrover_playbook.a:*(.text .text._Z*)
    *libdrover_inventory.a:*(.text .text._Z*)
    *libdrover_jinja.a:*(.text .text._Z*)
    *libdrover_modules.a:*(.text .text._Z*)
    *libdrover_data.a:*(.text .text._Z*)
    *libdrover_remote.a:*(.text .text._Z*)
    *libpcre2-8.a:*(.text)
    *libcrypt.a:*(.text)
    *libzstd.a:*(.text)
  }
} INSERT AFTER .text;
