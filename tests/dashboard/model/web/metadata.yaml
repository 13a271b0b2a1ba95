name: web
requires: { database: postgres }
