//! The calendar of `java.util.Date`: Julian until October 1582, then Gregorian, over all of a long.
//! Date libraries have neither that switch nor that range.

const MILLIS_PER_DAY: i64 = 86_400_000;
/// 15 October 1582, in days since 1970.
const FIRST_GREGORIAN_DAY: i64 = -141_427;
/// 1 March of the year zero in the Julian calendar, in days since 1970.
const JULIAN_ORIGIN: i64 = -719_470;
/// Beyond any date that Java has, and near enough that no sum overflows.
const FARTHEST: i64 = 1 << 50;

/// The days of the week in English.
const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
/// The months in English.
#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
];

/// Days since 1970.
pub fn day_number(year: i64, month: i64, day: i64) -> i64 {
    let gregorian = Civil::day_in(true, [year, month, day]);
    if gregorian >= FIRST_GREGORIAN_DAY { gregorian } else { Civil::day_in(false, [year, month, day]) }
}

/// An instant as a clock and a calendar show it.
pub struct Civil {
    /// The year, where zero is 1 BC.
    pub year: i64,
    /// From 1 to 12.
    pub month: i64,
    /// From 1 to 31.
    pub day: i64,
    /// From 0 to 23.
    pub hour: i64,
    /// From 0 to 59.
    pub minute: i64,
    /// From 0 to 59.
    pub second: i64,
    /// From 0 to 999.
    pub millisecond: i64,
    days: i64,
}

impl Civil {
    /// The days from 1970 to a date in one of the calendars. Its month and its day may run over.
    #[inline]
    pub fn day_in(is_gregorian: bool, date: [i64; 3]) -> i64 {
        let [year, month, day] = date.map(|part| part.clamp(-FARTHEST, FARTHEST));
        // Years are reckoned from March here, which puts the leap day last.
        let (year, month) = (year + (month - 3).div_euclid(12), (month - 3).rem_euclid(12));
        let julian = JULIAN_ORIGIN + year * 365 + year.div_euclid(4) + (153 * month + 2) / 5 + day - 1;
        if is_gregorian { julian + 2 - year.div_euclid(100) + year.div_euclid(400) } else { julian }
    }

    /// The year, month and day of a day since 1970, in one of the calendars.
    #[inline]
    pub fn date_in(is_gregorian: bool, days: i64) -> [i64; 3] {
        // Each calendar repeats every 400 years. Starting many of those earlier keeps the divisions unsigned.
        const CYCLES: i64 = FARTHEST >> 16;
        let cycle = if is_gregorian { 146_097 } else { 146_100 };
        let mut since_origin = (days.clamp(-FARTHEST, FARTHEST) - JULIAN_ORIGIN + CYCLES * cycle) as u64;
        if is_gregorian {
            // Put back the leap days that the Gregorian calendar drops, and go on as for a Julian date.
            let centuries = (4 * (since_origin - 2) + 3) / 146_097;
            since_origin += centuries - centuries / 4 - 2;
        }
        let (year, since_march) = ((4 * since_origin + 3) / 1461, (4 * since_origin + 3) % 1461 / 4);
        let (month, day) = ((5 * since_march + 2) / 153, (5 * since_march + 2) % 153 / 5 + 1);
        let (year, month) = if month < 10 { (year, month + 3) } else { (year + 1, month - 9) };
        [year as i64 - CYCLES * 400, month as i64, day as i64]
    }

    /// What `millis` since 1970 is in UTC.
    pub fn of(millis: i64) -> Civil {
        let (days, time) = (millis.div_euclid(MILLIS_PER_DAY), millis.rem_euclid(MILLIS_PER_DAY));
        let [year, month, day] = Civil::date_in(days >= FIRST_GREGORIAN_DAY, days);
        Civil {
            year,
            month,
            day,
            hour: time / 3_600_000,
            minute: time / 60_000 % 60,
            second: time / 1000 % 60,
            millisecond: time % 1000,
            days,
        }
    }

    /// The year as Java shows it, counting backwards before 1 AD.
    pub fn year_of_era(&self) -> i64 {
        if self.year > 0 { self.year } else { 1 - self.year }
    }

    /// The month's English name.
    pub fn month_name(&self) -> &'static str {
        MONTHS[self.month as usize - 1]
    }

    /// The weekday's English name.
    pub fn weekday_name(&self) -> &'static str {
        WEEKDAYS[(self.days + 3).rem_euclid(7) as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_and_dates_correspond_across_both_calendars() {
        assert_eq!(day_number(1970, 1, 1), 0);
        assert_eq!(day_number(1500, 2, 28) * MILLIS_PER_DAY, -14_825_980_800_000);
        assert_eq!(day_number(1582, 10, 4) + 1, day_number(1582, 10, 15));
        for days in -800_000..200_000 {
            let civil = Civil::of(days * MILLIS_PER_DAY);
            assert_eq!(day_number(civil.year, civil.month, civil.day), days);
        }
    }
}
