(ns clojure.instant
  "Reads the timestamps of #inst: RFC 3339, with any trailing fields left out.")

(defn parse-timestamp
  "Calls new-instant with the ten fields of the timestamp cs: years, months, days, hours, minutes, seconds,
  nanoseconds, and the offset's sign (-1, 0 or 1), hours and minutes. Their ranges are not checked."
  [new-instant cs]
  (apply new-instant (rt/timestamp-fields cs)))

(defn validated
  "Returns a function of the ten fields that throws if any is out of range, and otherwise calls new-instance."
  [new-instance]
  (fn [& fields]
    (rt/check-timestamp fields)
    (apply new-instance fields)))

(defn read-instant-date
  "Returns the java.util.Date of the timestamp cs."
  [cs]
  (rt/read-instant cs))
