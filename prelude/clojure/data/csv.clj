(ns clojure.data.csv
  "Reads and writes comma-separated values.")

(defn- rows [parser]
  (lazy-seq
   (when-let [part (seq (rt/csv-rows parser))]
     (concat part (rows parser)))))

(defprotocol Read-CSV-From
  "What read-csv can read."
  (read-csv-from [input sep quote] "Returns the lazy seq of rows in input, given the codes of the separator and quote."))

(extend-protocol Read-CSV-From
  String
  (read-csv-from [text sep quote] (rows (rt/csv-parser text sep quote)))
  java.io.Reader
  (read-csv-from [reader sep quote] (rows (rt/csv-parser reader sep quote))))

(defn read-csv
  "Returns a lazy seq of the rows in input, which is a string or a reader, each as a vector of strings. The options are
  the ASCII characters :separator and :quote, by default a comma and a double quote."
  [input & {:keys [separator quote] :or {separator \, quote \"}}]
  (read-csv-from input (int separator) (int quote)))

(defn write-csv
  "Writes data, a sequence of rows, to writer. Each cell is written as by str. The options are:
    :separator, :quote  as for read-csv
    :quote?             is given the text of a cell, and says whether to quote it. By default only those that need it are
    :newline            :lf (the default) or :cr+lf"
  [writer data & {:keys [separator quote quote? newline]}]
  (rt/csv-write writer data (or separator \,) (or quote \") quote?
                (case newline
                  (nil :lf) "\n"
                  :cr+lf    "\r\n"
                  (throw (IllegalArgumentException. (str ":newline must be :lf or :cr+lf, not " (pr-str newline)))))))
