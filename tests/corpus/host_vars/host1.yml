level: host1
