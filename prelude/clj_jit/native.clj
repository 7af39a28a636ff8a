(ns clj-jit.native
  "Functions written in Zig, and the functions of C libraries, defined as easily as any other.

  A signature is a vector of names and types, then :ret and the result's type, as in
  [x :i64 y :i64 :ret :i64]. The types are :i8 to :i64, :u8 to :u64, :isize, :usize, :f32, :f64, :bool,
  :void, :string, :pointer, [:pointer Name], [:slice T], [:slice :const T], [:optional T] and
  [:error-union E T]. Native code can crash the process.")

(defn- split-optional
  "The first of forms if it satisfies pred, or else nil; and the other forms."
  [pred forms]
  (if (and (next forms) (pred (first forms)))
    [(first forms) (next forms)]
    [nil forms]))

(defn- check-shape [valid? usage]
  (when-not valid?
    (throw (IllegalArgumentException. (str "The form is " usage)))))

(defn- function-definition
  "The def of name as (make 'qualified-name options 'signature code...)."
  [name doc options signature make & code]
  (let [[_ _ after-name] (drop-while #(not= '& %) signature)
        open? (contains? #{nil :ret} after-name)
        parameters (filterv #(and (symbol? %) (or open? (not= '& %))) signature)]
    `(def ~(vary-meta name merge {:arglists `'(~parameters)} (when doc {:doc doc}))
       (~make '~(symbol (str *ns*) (clojure.core/name name)) ~options '~signature ~@code))))

(defn- declarations
  "A map from the name to the source of each defz that the namespace called home defines or refers."
  [home]
  (into {} (for [target (vals (ns-map home))
                 :when (and (var? target)
                            ;; Reading the metadata of every core var would take milliseconds.
                            (not= "clojure.core" (namespace (symbol target)))
                            (::declaration (meta target)))]
             [(symbol target) @target])))

(defn- zig-function [name options signature body]
  (rt/zig-function name options signature body (declarations (symbol (namespace name)))))

(defmacro defnz
  "Defines name as a function whose body is a string of Zig statements. They see the parameters, with
  underscores for hyphens, std, and each defz that this namespace has by now. The option :optimize is
  :safe (the default, in which a failed safety check throws), :fast or :small.

  Its library comes from the cache, from a baked one, or else from Zig. If that fails, this throws and
  name keeps its value."
  {:arglists '([name docstring? options? signature body])}
  [name & forms]
  (let [[doc forms] (split-optional string? forms)
        [options [signature body :as forms]] (split-optional map? forms)]
    (check-shape (and (symbol? name) (vector? signature) (= 2 (count forms)))
                 "(defnz name docstring? options? [signature] body)")
    (function-definition (vary-meta name assoc ::zig true) doc options signature `#'zig-function body)))

(defmacro defz
  "Defines name as source, a string of Zig declarations for the later defnz bodies of this namespace,
  and of those that refer name. Each function has its own copy of them."
  {:arglists '([name docstring? source])}
  [name & forms]
  (let [[doc forms] (split-optional string? forms)]
    (check-shape (and (symbol? name) (= 1 (count forms)) ((some-fn string? symbol? seq?) (first forms)))
                 "(defz name docstring? source)")
    `(def ~(vary-meta name merge {::declaration true} (when doc {:doc doc})) ~(first forms))))

(defmacro defc
  "Defines name as a function of a C library. The option :library is a short name such as \"m\", a file's
  name or a path; without it the process's own symbols are searched. :symbol is the function's name in C,
  by default name with underscores for hyphens. Nothing can check that the signature is the true one.

  In the signature, & stands for C's three dots. After it comes one name, for any number of arguments whose
  values give their types, or else names and types."
  {:arglists '([name docstring? options? signature])}
  [name & forms]
  (let [[doc forms] (split-optional string? forms)
        [options [signature :as forms]] (split-optional map? forms)]
    (check-shape (and (symbol? name) (vector? signature) (= 1 (count forms)))
                 "(defc name docstring? options? [signature])")
    (function-definition name doc options signature `rt/c-function)))
