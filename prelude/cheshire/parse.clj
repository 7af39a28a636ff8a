(ns cheshire.parse
  "Settings for parsing JSON.")

(def ^:dynamic *use-bigdecimals?* "Whether a number with a fraction or exponent is parsed as a BigDecimal." false)

(def ^:dynamic *chunk-size* "How many items of a top-level array are parsed at once." 32)
