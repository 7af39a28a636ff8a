(ns clojure.pprint
  "Printing data and code across lines to fit a margin, tables, and Common Lisp's format."
  (:require [clojure.string :as string]))

(rt/load-resource "clojure/pprint/layout")
(rt/load-resource "clojure/pprint/data")
(rt/load-resource "clojure/pprint/code")
(rt/load-resource "clojure/pprint/numerals")
(rt/load-resource "clojure/pprint/directives")
(rt/load-resource "clojure/pprint/format")
