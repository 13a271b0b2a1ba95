level: web
