#include "jinja/ansible/datetime.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "jinja/ansible/calls.hpp"
#include "jinja/objects.hpp"

namespace drover::jinja::ansible {

namespace {

using std::chrono::days;

double in_seconds(Microseconds span) {
  return std::chrono::duration<double>(span).count();
}

Value constant_method(std::string_view name, const Value& result) {
  return make_function(std::string(name), {[=](const Call&) { return result; }});
}

/// Python's `timedelta`.
class TimeDelta final : public Instance {
 public:
  explicit TimeDelta(Microseconds span) : span_(span) {
    from_seconds(in_seconds(span));  // Keeps repeated sums from overflowing.
  }

  Microseconds span() const { return span_; }
  std::string type_name() const override { return "timedelta"; }
  bool is_truthy() const override { return span_.count() != 0; }

  Value plain() const override {
    const Moment rest{.wall = within_day()};
    const std::string time = rest.format(rest.microsecond() == 0 ? "%-H:%M:%S" : "%-H:%M:%S.%f");
    if (whole_days() == 0) return time;
    return fmt::format("{} day{}, {}", whole_days(), std::abs(whole_days()) == 1 ? "" : "s", time);
  }

  std::optional<Value> attribute(std::string_view name) const override {
    if (name == "days") return whole_days();
    if (name == "seconds") return within_day().count() / std::micro::den;
    if (name == "microseconds") return within_day().count() % std::micro::den;
    if (name == "total_seconds") return constant_method(name, in_seconds(span_));
    return std::nullopt;
  }

  std::optional<Value> operate(Operator operation, const Value& other,
                               bool is_reflected) const override {
    if (const auto* delta = other.object_of<TimeDelta>()) {
      return is_reflected ? delta->operate_on(operation, span_)
                          : operate_on(operation, delta->span_);
    }
    const std::optional<double> number = number_in(other);
    if (number && operation == Operator::multiply) {
      return make_object<TimeDelta>(from_seconds(in_seconds(span_) * *number));
    }
    if (number && operation == Operator::divide && !is_reflected) {
      return make_object<TimeDelta>(from_seconds(in_seconds(span_) / nonzero(*number)));
    }
    return std::nullopt;
  }

  std::optional<std::partial_ordering> compare(const Value& other) const override {
    const auto* delta = other.object_of<TimeDelta>();
    if (!delta) return std::nullopt;
    return span_ <=> delta->span_;
  }

 private:
  static double nonzero(double divisor) {
    if (divisor == 0) throw Error(ErrorKind::invalid, "division by zero");
    return divisor;
  }

  std::optional<Value> operate_on(Operator operation, Microseconds other) const {
    if (operation == Operator::add) return make_object<TimeDelta>(span_ + other);
    if (operation == Operator::subtract) return make_object<TimeDelta>(span_ - other);
    if (operation == Operator::divide) return in_seconds(span_) / nonzero(in_seconds(other));
    return std::nullopt;
  }

  std::int64_t whole_days() const { return std::chrono::floor<days>(span_).count(); }
  Microseconds within_day() const { return span_ - days(whole_days()); }

  Microseconds span_;
};

/// Python's `datetime`, or one of its halves.
class DateTime final : public Instance {
 public:
  enum class Kind { datetime, date, time };

  explicit DateTime(const Moment& moment, Kind kind = Kind::datetime)
      : moment_(moment), kind_(kind) {
    Moment::of(moment.fields(), 0);  // Refuses a year that Python does not have.
  }

  std::string type_name() const override {
    constexpr std::array names{"datetime", "date", "time"};
    return names.at(static_cast<std::size_t>(kind_));
  }

  Value plain() const override { return iso("T"); }
  std::string str() const override { return iso(" "); }

  std::optional<Value> attribute(std::string_view name) const override {
    if (auto value = field(name)) return value;
    if (auto value = derived(name)) return constant_method(name, *value);
    const Method method = method_named(name);
    if (!method) return std::nullopt;
    return make_function(std::string(name),
                         {[self = *this, method](const Call& call) { return method(self, call); }});
  }

  std::optional<Value> operate(Operator operation, const Value& other,
                               bool is_reflected) const override {
    const bool subtracts = operation == Operator::subtract;
    if (const auto* delta = other.object_of<TimeDelta>()) {
      if (subtracts ? is_reflected : operation != Operator::add) return std::nullopt;
      const Microseconds span =
          kind_ == Kind::date ? std::chrono::floor<days>(delta->span()) : delta->span();
      return make_object<DateTime>(
          Moment{moment_.wall + (subtracts ? -span : span), moment_.offset}, kind_);
    }
    const auto later_by = distance_from(other);
    if (!subtracts || !later_by) return std::nullopt;
    return make_object<TimeDelta>(is_reflected ? -*later_by : *later_by);
  }

  std::optional<std::partial_ordering> compare(const Value& other) const override {
    const auto later_by = distance_from(other);
    if (!later_by) return std::nullopt;
    return later_by->count() <=> 0;
  }

 private:
  using Method = Value (*)(const DateTime&, const Call&);

  std::string iso(const std::string& separator, const std::string& precision = "auto") const {
    constexpr std::size_t date_size = 10;
    if (kind_ == Kind::date) return moment_.iso("").substr(0, date_size);
    if (kind_ == Kind::time) return moment_.iso("", precision).substr(date_size);
    return moment_.iso(separator, precision);
  }

  /// None unless both are of one kind, and both or neither have a zone.
  std::optional<Microseconds> distance_from(const Value& other) const {
    if (other.type_name() != type_name()) return std::nullopt;
    const auto* same = other.object_of<DateTime>();
    const Moment start =
        same ? same->moment_ : Moment::parse_iso(other.as_object().plain().as_string());
    if (start.offset.has_value() != moment_.offset.has_value()) return std::nullopt;
    return start.offset ? moment_.since_epoch() - start.since_epoch() : moment_.wall - start.wall;
  }

  std::optional<Value> field(std::string_view name) const {
    const std::tm fields = moment_.fields();
    if (name == "year") return fields.tm_year + 1900;
    if (name == "month") return fields.tm_mon + 1;
    if (name == "day") return fields.tm_mday;
    if (name == "hour") return fields.tm_hour;
    if (name == "minute") return fields.tm_min;
    if (name == "second") return fields.tm_sec;
    if (name == "microsecond") return moment_.microsecond();
    if (name == "tzinfo") return moment_.offset ? Value(moment_.format("%Z")) : Value();
    return std::nullopt;
  }

  /// What a method without arguments gives.
  std::optional<Value> derived(std::string_view name) const {
    const auto number = [&](const char* format) {
      return parse_integer(moment_.format(format)).value_or(0);
    };
    const days day = std::chrono::floor<days>(moment_.wall);
    constexpr int ordinal_of_1970 = 719163;
    if (name == "timestamp") return in_seconds(moment_.since_epoch());
    if (name == "weekday") return number("%u") - 1;
    if (name == "isoweekday") return number("%u");
    if (name == "isocalendar") return Value::tuple({number("%G"), number("%V"), number("%u")});
    if (name == "toordinal") return day.count() + ordinal_of_1970;
    if (name == "ctime") return moment_.format("%a %b %e %T %Y");
    if (name == "date") return make_object<DateTime>(Moment{.wall = day}, Kind::date);
    if (name == "time")
      return make_object<DateTime>(Moment{.wall = moment_.wall - day}, Kind::time);
    if (name == "tzname") return field("tzinfo");
    if (name == "utcoffset")
      return moment_.offset ? make_object<TimeDelta>(*moment_.offset) : Value();
    return std::nullopt;
  }

  static Method method_named(std::string_view name) {
    static const std::map<std::string_view, Method> methods{
        {"astimezone", in_local_zone},     {"fromisoformat", from_iso},
        {"fromtimestamp", from_timestamp}, {"isoformat", to_iso},
        {"replace", with_fields},          {"strftime", to_format},
        {"strptime", from_format},         {"utcfromtimestamp", from_timestamp},
    };
    const auto found = methods.find(name);
    return found == methods.end() ? nullptr : found->second;
  }

  static Value in_local_zone(const DateTime& self, const Call& call) {
    if (!call.bind({{"tz", nullptr}})[0].is_none()) {
      throw Error(ErrorKind::not_supported, "astimezone() converts only to the local zone");
    }
    const Microseconds instant = self.moment_.since_epoch();
    const Microseconds wall = Moment::at(instant, false).wall;
    return make_datetime({wall, std::chrono::floor<std::chrono::seconds>(wall - instant)});
  }

  static Value from_iso(const DateTime&, const Call& call) {
    return make_datetime(Moment::parse_iso(sole_input(call).as_string()));
  }

  static Value from_format(const DateTime&, const Call& call) {
    const auto [text, format] = call.bind({"string", "format"});
    return make_datetime(Moment::parse(text.as_string(), format.as_string()));
  }

  static Value from_timestamp(const DateTime&, const Call& call) {
    const std::optional<double> count = number_in(sole_input(call));
    if (!count) throw Error(ErrorKind::invalid, "a timestamp must be a number");
    return make_datetime(Moment::at(from_seconds(*count), call.name.starts_with("utc")));
  }

  static Value to_iso(const DateTime& self, const Call& call) {
    const auto [separator, precision] = call.bind({{"sep", "T"}, {"timespec", "auto"}});
    return self.iso(separator.as_string(), precision.as_string());
  }

  static Value to_format(const DateTime& self, const Call& call) {
    return self.moment_.format(call.bind({"format"})[0].as_string());
  }

  static Value with_fields(const DateTime& self, const Call& call) {
    const auto now = [&](const char* name) {
      return Parameter(name, self.field(name).value_or(nullptr));
    };
    const auto [year, month, day, hour, minute, second, microsecond, zone] =
        call.bind({now("year"), now("month"), now("day"), now("hour"), now("minute"), now("second"),
                   now("microsecond"), now("tzinfo")});
    const auto small = [](const Value& value) {
      return static_cast<int>(std::clamp<std::int64_t>(value.as_int(), -1, 10000));
    };
    Moment changed = Moment::of({.tm_sec = small(second),
                                 .tm_min = small(minute),
                                 .tm_hour = small(hour),
                                 .tm_mday = small(day),
                                 .tm_mon = small(month) - 1,
                                 .tm_year = small(year) - 1900},
                                microsecond.as_int());
    if (!zone.is_none()) {
      // A zone is its name here: "UTC" or "UTC+02:00".
      const std::string name = text_of(zone);
      changed.offset = Moment::parse(name == "UTC" ? "UTCZ" : name, "UTC%z").offset;
    }
    return make_object<DateTime>(changed, self.kind_);
  }

  Moment moment_;
  Kind kind_;
};

}  // namespace

Value make_datetime(const data::Date& date) {
  const auto kind = date.type_name() == "date" ? DateTime::Kind::date : DateTime::Kind::datetime;
  return make_object<DateTime>(Moment::parse_iso(date.plain().as_string()), kind);
}

Value make_datetime(const Moment& moment) {
  return make_object<DateTime>(moment);
}

}  // namespace drover::jinja::ansible
