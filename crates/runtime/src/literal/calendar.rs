//! The calendar of `java.util.Date`: Julian until October 1582, then Gregorian, over all of a long.
//! Date libraries have neither that switch nor that range.

const MILLIS_PER_DAY: i64 = 86_400_000;
/// 15 October 1582, in days since 1970.
const FIRST_GREGORIAN_DAY: i64 = -141_427;
/// 1 March of the year zero in the Julian calendar, in days since 1970.
const JULIAN_ORIGIN: i64 = -719_470;

/// The days of the week in English.
pub const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
/// The months in English.
#[rustfmt::skip]
pub const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
];

/// Days since 1970. Years are reckoned from March here, which puts the leap day last.
pub fn day_number(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let julian = JULIAN_ORIGIN + year * 365 + year.div_euclid(4) + (153 * month + 2) / 5 + day - 1;
    let gregorian = julian + 2 - year.div_euclid(100) + year.div_euclid(400);
    if gregorian >= FIRST_GREGORIAN_DAY { gregorian } else { julian }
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
    /// What `millis` since 1970 is in UTC.
    pub fn of(millis: i64) -> Civil {
        let (days, time) = (millis.div_euclid(MILLIS_PER_DAY), millis.rem_euclid(MILLIS_PER_DAY));
        let mut since_origin = days - JULIAN_ORIGIN;
        if days >= FIRST_GREGORIAN_DAY {
            // Put back the leap days that the Gregorian calendar drops, and go on as for a Julian date.
            let centuries = (4 * (since_origin - 2) + 3) / 146_097;
            since_origin += centuries - centuries / 4 - 2;
        }
        let year = (4 * since_origin + 3).div_euclid(1461);
        let since_march = since_origin - (1461 * year).div_euclid(4);
        let month = (5 * since_march + 2) / 153;
        Civil {
            year: year + month / 10,
            month: (month + 2) % 12 + 1,
            day: since_march - (153 * month + 2) / 5 + 1,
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

    /// From 1 to 366.
    pub fn day_of_year(&self) -> i64 {
        self.days - day_number(self.year, 1, 1) + 1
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
