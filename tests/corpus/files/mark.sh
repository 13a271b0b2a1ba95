#!/bin/sh
echo "$# $1"
touch "$2"
