// Loads a model of insurance claims, and prices requests on several threads. docs/service.md makes the model.
//   scoring_service MODEL.json

#include <iostream>
#include <ridgeline/io/model_file.hpp>
#include <thread>

namespace rl = ridgeline;

namespace {

struct Request {
  double age;
  double value;
  double points;
  std::string area;
  std::string job;
  double price = 0;
  std::string error{};
};

/// The threads share the model, and each has its own record.
void serve(const rl::AnyModel& model, std::span<Request> requests) {
  rl::Record record = model.record();
  for (Request& request : requests) {
    record.set("age", request.age).set("value", request.value).set("points", request.points);
    record.set("area", request.area).set("job", request.job);
    try {
      request.price = model.predict_one(record);
    } catch (const rl::Error& error) {
      request.error = error.what();
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  const rl::AnyModel model = rl::load_any(argv[1]);
  std::vector<Request> requests{{22, 9000, 4, "Urban", "Student"},
                                {45, 21000, 0, "Rural", "Manager"},
                                {45, 21000, 0, "Urban", "Astronaut"},
                                {45, 0, 0, "Urban", "Manager"}};
  std::thread first(serve, model, std::span(requests).first(2));
  std::thread second(serve, model, std::span(requests).subspan(2));
  first.join();
  second.join();
  for (const Request& request : requests) {
    std::cout << request.job << ": ";
    (request.error.empty() ? std::cout << std::lround(request.price) : std::cout << request.error) << '\n';
  }
}
