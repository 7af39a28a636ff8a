(ns clojure.java.basis
  "The basis: the map of libraries and paths that a launcher gave the program, by the property clojure.basis."
  (:require [clojure.java.basis.impl :as impl]))

(defn initial-basis
  "Returns the basis that the program started with, or nil."
  []
  (force impl/init-basis))

(defn current-basis
  "Returns the basis with any changes made since, or nil."
  []
  (deref (force impl/the-basis)))
