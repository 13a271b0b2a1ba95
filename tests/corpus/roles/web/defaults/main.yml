number: 80
workers: 1
