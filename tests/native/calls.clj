(ns calls
  "Each native type, as an argument and as a result. tests/native.rs runs these one by one."
  (:require [clj-jit.native :refer [defc defnz defz]]
            [clojure.test :refer [are deftest is]]))

(defmacro refused? [pattern call]
  `(is (~'thrown-with-msg? IllegalArgumentException ~pattern ~call)))

(defmacro data-thrown-by [call]
  `(try ~call (catch clojure.lang.ExceptionInfo e# (ex-data e#))))

(defn echo
  "A Zig function that gives back its argument of this type."
  [type]
  (binding [*ns* (the-ns 'calls)]
    @(eval `(defnz ~'same [~'x ~type :ret ~type] "return x;"))))

(deftest integers-keep-their-whole-range-and-no-more
  (doseq [[type least most] [[:i8 -128 127] [:i16 -32768 32767] [:i32 Integer/MIN_VALUE Integer/MAX_VALUE]
                             [:i64 Long/MIN_VALUE Long/MAX_VALUE] [:isize Long/MIN_VALUE Long/MAX_VALUE]
                             [:u8 0 255] [:u16 0 65535] [:u32 0 4294967295]
                             [:u64 0 18446744073709551615N] [:usize 0 18446744073709551615N]]
          :let [same (echo type)]]
    (doseq [n [least most (quot most 2) (inc (quot most 2)) 0 (int 7) (short 7) (byte 7) 7N (biginteger 7)]]
      (is (= n (same n)) type))
    (is (= [Long (if (> most Long/MAX_VALUE) clojure.lang.BigInt Long)] (map (comp class same) [1N most])) type)
    (doseq [n [(dec' least) (inc' most) (.pow (biginteger 2) 200)]]
      (refused? #"^Argument x \(:\w+\) of calls/same cannot hold" (same n)))
    (doseq [other [nil 1.0 1/2 1M "1" \1 true]]
      (refused? #"must be an integer" (same other)))))

(deftest reals-are-rounded-but-never-overflow
  (let [single (echo :f32) double (echo :f64)]
    (doseq [x [0.0 -0.0 0.1 1e300 4.9e-324 ##Inf ##-Inf ##NaN]]
      (is (= (str x) (str (double x)))))
    (are [expected x] (= expected (single x))
      0.5 1/2, 3.0 3, 0.10000000149011612 0.1, 0.25 (float 0.25), ##Inf ##Inf, 1.073741824E9 1073741824)
    (doseq [x [3.5e38 1e300 16777217]]
      (refused? #"cannot hold" (single x)))
    (refused? #"cannot hold" (double 9007199254740993))
    (refused? #"must be a number" (double nil))))

(deftest booleans-and-nothing
  (defnz flip [b :bool :ret :bool] "return !b;")
  (defnz idle [] "")
  (is (= [false true nil] [(flip true) (flip false) (idle)]))
  (refused? #"must be true or false" (flip nil))
  (is (thrown-with-msg? clojure.lang.ArityException #"\(1\) passed to: calls/idle" (idle 1))))

(deftest arguments-past-the-registers-arrive-in-order
  (defnz digits [a :i8 b :f64 c :u16 d :f32 e :i64 f :u8 g :i32 h :i16 i :u64 j :bool :ret :i64]
    "var n: i64 = 0;
     for ([_]i64{ a, @intFromFloat(b), c, @intFromFloat(d), e, f, g, h, @intCast(i), @intFromBool(j) }) |x| n = n * 10 + x;
     return n;")
  (is (= 1234567891 (digits 1 2.0 3 4.0 5 6 7 8 9 true) (apply digits 1N 2 3 4 5 6 7 8 [9 true])))
  (refused? #"Argument h" (digits 1 2 3 4 5 6 7 "8" 9 true)))

(deftest strings-are-utf-8
  (defnz size [s :string :ret :usize] "return s.len;")
  (defnz head [s :string n :usize :ret :string] "return s[0..n];")
  (defnz twice [s :string :ret [:error-union :anyerror :string]]
    "return try std.mem.concat(resultAllocator(), u8, &.{ s, s });")
  (is (= [0 7 3] (map size ["" "aé😀" "a\u0000b"])))
  (is (= ["aé" "" "😀😀" "abab"] [(head "aé😀" 3) (twice "") (twice "😀") (twice "ab")]))
  (is (thrown-with-msg? IllegalStateException #"not UTF-8" (head "é" 1)))
  (refused? #"must be a string" (size :a)))

(deftest slices-are-the-arrays-themselves
  (defnz fill! [xs [:slice :i32] x :i32] "@memset(xs, x);")
  (defnz is-same [a [:slice :const :f64] b [:slice :const :f64] :ret :bool] "return a.ptr == b.ptr;")
  (is (= [[9 9 9] []] (map #(vec (doto (int-array %) (fill! 9))) [3 0])))
  (let [xs (double-array 2)]
    (is (= [true false] [(is-same xs xs) (is-same xs (aclone xs))])))
  (refused? #"must be an array of int" (fill! (long-array 1) 0))
  (refused? #"must be an array of int" (fill! [1] 0))
  (doseq [[type array] {:u8 (byte-array [1 -1]) :i16 (short-array [1 2]) :u64 (long-array [1 2])
                        :f32 (float-array [1 2]) :f64 (double-array []) :bool (boolean-array [true false])}
          :let [copy ((echo [:slice type]) array)]]
    (is (= [(class array) (vec array) false] [(class copy) (vec copy) (identical? array copy)]))))

(deftest an-optional-is-nil-or-its-type
  (doseq [[type value] {:i64 0, :f64 0.0, :bool false, :string ""}
          :let [same (echo [:optional type])]]
    (is (= [nil value] [(same nil) (same value)]))
    (refused? #"must be" (same :other))))

(deftest an-error-is-thrown-with-its-name
  (defnz halve [n :i64 :ret [:error-union [:Odd] [:optional :i64]]]
    "if (@mod(n, 2) == 1) return error.Odd; return if (n == 0) null else @divExact(n, 2);")
  (defnz insist [ok :bool :ret [:error-union :anyerror :void]] "if (!ok) return error.Refused;")
  (is (= [2 nil nil] [(halve 4) (halve 0) (insist true)]))
  (is (= {:zig/error :Odd :var `halve} (data-thrown-by (halve 3))))
  (is (= :Refused (:zig/error (data-thrown-by (insist false))))))

(deftest a-pointer-is-opaque-and-keeps-its-type
  (defz counter "const Counter = struct { n: i64 };")
  (defnz new-counter [:ret [:error-union :anyerror [:pointer Counter]]]
    "const made = try std.heap.c_allocator.create(Counter); made.n = 0; return made;")
  (defnz bump! [c [:pointer Counter] :ret :i64] "c.n += 1; return c.n;")
  (let [c (new-counter)
        untyped ((echo :pointer) c)]
    (is (= [1 2] [(bump! c) (bump! c)]))
    (is (= c untyped))
    (doseq [other [untyped nil 4096]]
      (refused? #"must be a pointer to Counter" (bump! other)))))

(deftest a-panic-is-an-exception-on-any-thread
  (defnz divide [a :i64 b :i64 :ret :i64] "return @divTrunc(a, b);")
  (defnz at [xs [:slice :const :i64] i :usize :ret :i64] "return xs[i];")
  (defz deep "noinline fn sink(n: u64, a: u64, b: u64) u64 {
                if (n == 0) @panic(\"the bottom\");
                return (sink(n - 1, b *% 3, a) *% a) ^ (b +% n);
              }")
  (defnz dive [n :u64 :ret :u64] "return sink(n, n, 1);")
  (is (= {:zig/panic "division by zero" :var `divide} (data-thrown-by (divide 1 0))))
  (is (re-find #"index out of bounds" (:zig/panic (data-thrown-by (at (long-array 2) 2)))))
  (is (= ["the bottom"] (distinct (pmap #(:zig/panic (data-thrown-by (dive %))) (range 50)))))
  ;; The loop's locals are in the registers that the Zig frames had saved.
  (is (= [50000 1000 25000.0]
         (loop [i 0 panics 0 x 0.0]
           (if (< i 50000)
             (recur (inc i) (+ panics (try (if (zero? (rem i 50)) (dive 3) (divide 0 1)) (catch Exception _ 1))) (+ x 0.5))
             [i panics x])))))

(deftest c-functions-need-no-zig
  (defc cbrt {:library "m"} [x :f64 :ret :f64])
  (defc scale {:library "libm.so.6" :symbol "ldexpf"} [x :f32 exponent :i32 :ret :f32])
  (defc strlen "Counts bytes." [s :string :ret :usize])
  (defc getenv [name :string :ret [:optional :string]])
  (defc calloc [count :usize size :usize :ret :pointer])
  (defc free [p [:optional :pointer]])
  (defc memset [bytes [:slice :u8] byte :i32 count :usize :ret :pointer])
  (is (= [2.0 12.0 4 nil] [(cbrt 8.0) (scale 1.5 3) (strlen "née") (getenv "NO SUCH NAME")]))
  (is (= (System/getenv "CLJ_JIT_CACHE_DIR") (getenv "CLJ_JIT_CACHE_DIR")))
  (is (= [nil nil] [(free (calloc 1 8)) (free nil)]))
  (is (= [7 7 0] (vec (doto (byte-array 3) (memset 7 2)))))
  (is (= ["Counts bytes." '([s])] ((juxt :doc :arglists) (meta #'strlen))))
  (refused? #"NUL" (strlen "a\u0000b"))
  (is (thrown-with-msg? LinkageError #"no symbol no_such_function" (defc no-such-function [])))
  (is (thrown-with-msg? LinkageError #"library absent" (defc cbrt {:library "absent"} [])))
  (is (= 2.0 (cbrt 8.0))))

(defn formatted
  "What a binding of snprintf writes."
  [f template & arguments]
  (let [buffer (byte-array 2000)]
    (String. buffer 0 (int (apply f buffer 2000 template arguments)) "UTF-8")))

(deftest variadic-functions-need-no-zig
  (defc snprintf [buffer [:slice :u8] size :usize template :string & arguments :ret :i32])
  (defc sscanf [text :string template :string & places :ret :i32])
  (defc promoting {:symbol "snprintf"}
    [buffer [:slice :u8] size :usize template :string & x :f32 small :i8 wide :u16 flag :bool :ret :i32])
  (is (= "plain" (formatted snprintf "plain")))
  (is (= "-1 2.50 née 0.25 x 1 (nil) 18446744073709551615"
         (formatted snprintf "%d %.2f %s %.2f %c %d %p %lu" -1 2.5 "née" (float 0.25) \x true nil 18446744073709551615N)))
  (doseq [n (range 70)]
    (is (= (apply str (map #(str % " " % ".5 ") (range n)))
           (apply formatted snprintf (apply str (repeat n "%ld %.1f ")) (mapcat #(vector % (+ % 0.5)) (range n))))))
  (let [whole (int-array 1) real (double-array 1)]
    (is (= [2 7 1.5] [(sscanf "7 1.5" "%d %lf" whole real) (first whole) (first real)])))
  (is (= "0.100000001 -128 65535 1" (formatted promoting "%.9f %d %d %d" 0.1 -128 65535 true)))
  (is (= '[([text template & places]) ([buffer size template x small wide flag])]
         (map (comp :arglists meta) [#'sscanf #'promoting])))
  (refused? #"^Argument 4 of calls/snprintf must be an integer, a double" (formatted snprintf "%f" 1/2))
  (refused? #"cannot hold" (formatted snprintf "%lu" 18446744073709551616N))
  (refused? #"cannot hold 128" (formatted promoting "" 0.1 128 0 true))
  (refused? #"at most 255 arguments" (apply sscanf "" "" (range)))
  (refused? #"after one &" (defc dprintf [template :string &]))
  (refused? #"after one &" (defc dprintf [template :string & a & b]))
  (refused? #"only a C function" (defnz f [x :i8 & more] "")))

(deftest variadic-functions-declared-as-fixed-need-no-zig
  ;; Stubs lie at many addresses, so what a register happens to hold cannot make this pass.
  (dotimes [_ 64]
    (defc fixed {:symbol "snprintf"} [buffer [:slice :u8] size :usize template :string x :f64 y :f64 :ret :i32])
    (is (= "2.5 -1.0" (formatted fixed "%.1f %.1f" 2.5 -1.0)))))

(deftest bad-signatures-need-no-zig
  (refused? #"^:int is not a native type" (defnz f [x :int] ""))
  (refused? #"not a vector of names and types" (defnz f [x] ""))
  (refused? #"come last" (defnz f [:ret :i8 x :i8] ""))
  (refused? #"names two parameters" (defnz f [a-b :i8 a_b :i8] ""))
  (refused? #"is not a name of ASCII" (defnz f [x? :i8] ""))
  (refused? #"can only be a result" (defnz f [x :void] ""))
  (refused? #"not a slice of numbers" (defnz f [x [:slice :string]] ""))
  (refused? #"is not an option" (defnz f {:optimise :fast} [] ""))
  (refused? #"is not a string" (defnz f [] 1))
  (refused? #"is not a C type" (defc labs [:ret [:optional :i32]])))
