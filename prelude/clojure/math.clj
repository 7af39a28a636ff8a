(ns clojure.math
  "The functions of java.lang.Math, for doubles and longs.")

(def ^:const E "The base of natural logarithms." Math/E)

(def ^:const PI "The ratio of a circle's circumference to its diameter." Math/PI)

(defn sin
  "The sine of an angle in radians."
  ^double [^double x]
  (Math/sin x))

(defn cos
  "The cosine of an angle in radians."
  ^double [^double x]
  (Math/cos x))

(defn tan
  "The tangent of an angle in radians."
  ^double [^double x]
  (Math/tan x))

(defn asin
  "The angle from -pi/2 to pi/2 whose sine is x."
  ^double [^double x]
  (Math/asin x))

(defn acos
  "The angle from 0 to pi whose cosine is x."
  ^double [^double x]
  (Math/acos x))

(defn atan
  "The angle from -pi/2 to pi/2 whose tangent is x."
  ^double [^double x]
  (Math/atan x))

(defn atan2
  "The angle from -pi to pi of the point (x, y)."
  ^double [^double y ^double x]
  (Math/atan2 y x))

(defn sinh
  "The hyperbolic sine."
  ^double [^double x]
  (Math/sinh x))

(defn cosh
  "The hyperbolic cosine."
  ^double [^double x]
  (Math/cosh x))

(defn tanh
  "The hyperbolic tangent."
  ^double [^double x]
  (Math/tanh x))

(defn to-radians
  "An angle in degrees, as radians."
  ^double [^double degrees]
  (Math/toRadians degrees))

(defn to-degrees
  "An angle in radians, as degrees."
  ^double [^double radians]
  (Math/toDegrees radians))

(defn exp
  "e to the power of x."
  ^double [^double x]
  (Math/exp x))

(defn expm1
  "One less than (exp x), accurate even when x is near zero."
  ^double [^double x]
  (Math/expm1 x))

(defn log
  "The logarithm to base e."
  ^double [^double x]
  (Math/log x))

(defn log10
  "The logarithm to base ten."
  ^double [^double x]
  (Math/log10 x))

(defn log1p
  "The log of one more than x, accurate even when x is near zero."
  ^double [^double x]
  (Math/log1p x))

(defn sqrt
  "The square root, or NaN of a negative number."
  ^double [^double x]
  (Math/sqrt x))

(defn cbrt
  "The cube root."
  ^double [^double x]
  (Math/cbrt x))

(defn pow
  "base to the power of exponent, as a double."
  ^double [^double base ^double exponent]
  (Math/pow base exponent))

(defn hypot
  "The distance from the origin to (x, y), without overflow on the way."
  ^double [^double x ^double y]
  (Math/hypot x y))

(defn ceil
  "The least whole double that is not below x."
  ^double [^double x]
  (Math/ceil x))

(defn floor
  "The greatest whole double that is not above x."
  ^double [^double x]
  (Math/floor x))

(defn rint
  "The nearest whole double. A tie goes to the even one."
  ^double [^double x]
  (Math/rint x))

(defn IEEE-remainder
  "What is left of dividend after the nearest whole multiple of divisor."
  ^double [^double dividend ^double divisor]
  (Math/IEEEremainder dividend divisor))

(defn signum
  "1.0 or -1.0 by the sign of x. Zero and NaN are returned as they are."
  ^double [^double x]
  (Math/signum x))

(defn copy-sign
  "The first argument with the sign of the second."
  ^double [^double magnitude ^double sign]
  (Math/copySign magnitude sign))

(defn ulp
  "The gap between x and the next double further from zero."
  ^double [^double x]
  (Math/ulp x))

(defn next-up
  "The next double above x."
  ^double [^double x]
  (Math/nextUp x))

(defn next-down
  "The next double below x."
  ^double [^double x]
  (Math/nextDown x))

(defn next-after
  "The double next to start on the side of direction."
  ^double [^double start ^double direction]
  (Math/nextAfter start direction))

(defn random
  "A random double from zero up to, but not including, one."
  ^double []
  (Math/random))

(defn round
  "The nearest long. A tie goes up, NaN gives 0, and a larger number gives the end of the range."
  ^long [^double x]
  (Math/round x))

(defn get-exponent
  "The power of two in the representation of x."
  ^long [^double x]
  (Math/getExponent x))

(defn scalb
  "x times two to the power of exponent."
  ^double [^double x exponent]
  (Math/scalb x exponent))

(defn add-exact
  "x plus y. Throws on overflow."
  ^long [^long x ^long y]
  (Math/addExact x y))

(defn subtract-exact
  "x minus y. Throws on overflow."
  ^long [^long x ^long y]
  (Math/subtractExact x y))

(defn multiply-exact
  "x times y. Throws on overflow."
  ^long [^long x ^long y]
  (Math/multiplyExact x y))

(defn increment-exact
  "x plus one. Throws on overflow."
  ^long [^long x]
  (Math/incrementExact x))

(defn decrement-exact
  "x minus one. Throws on overflow."
  ^long [^long x]
  (Math/decrementExact x))

(defn negate-exact
  "x with its sign changed. Throws on overflow."
  ^long [^long x]
  (Math/negateExact x))

(defn floor-div
  "x divided by y, rounded down."
  ^long [^long x ^long y]
  (Math/floorDiv x y))

(defn floor-mod
  "What floor-div leaves over. It has the sign of y."
  ^long [^long x ^long y]
  (Math/floorMod x y))
