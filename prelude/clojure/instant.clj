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

(defn read-instant-calendar
  "Returns the java.util.Calendar of the timestamp cs, in the zone of its offset."
  [cs]
  (let [[sign hours minutes] (take-last 3 (rt/timestamp-fields cs))
        zone                 (format "GMT%s%02d:%02d" (if (neg? sign) "-" "+") hours minutes)]
    (doto (java.util.GregorianCalendar. (java.util.TimeZone/getTimeZone zone))
      (.setTimeInMillis (inst-ms (read-instant-date cs))))))

(defn read-instant-timestamp
  "Returns the java.sql.Timestamp of the timestamp cs, which keeps its nanoseconds."
  [cs]
  (doto (java.sql.Timestamp. (inst-ms (read-instant-date cs)))
    (.setNanos (nth (rt/timestamp-fields cs) 6))))
