name: db
provides: { sql: postgres }
peers: { cluster: replicas }
