// Debian's prebuilt librocsparse, which holds over a gigabyte of kernels, against a product made on the host.
#include "expect.h"

#include <random>
#include <rocsparse/rocsparse.h>
#include <set>

#define SPARSE(call) EXPECT((call) == rocsparse_status_success)

using std::vector;

int main() {
    // A lower triangle of small integers, with ones on the diagonal, so that all sums are exact.
    const int size = 1000;
    std::mt19937 random(1);
    vector<int> starts{0}, columns;
    vector<double> values, x, y(size);
    for (int row = 0; row < size; row++) {
        std::set<int> chosen{row};
        for (int i = 0; i < 6; i++)
            chosen.insert(random() % (row + 1));
        x.push_back(random() % 9);
        for (int column : chosen) {
            columns.push_back(column);
            values.push_back(column == row ? 1 : random() % 5 + 1);
            y[row] += values.back() * x[column];
        }
        starts.push_back(columns.size());
    }

    rocsparse_handle handle;
    rocsparse_mat_descr description;
    rocsparse_mat_info info;
    SPARSE(rocsparse_create_handle(&handle));
    SPARSE(rocsparse_create_mat_descr(&description));
    SPARSE(rocsparse_create_mat_info(&info));
    Device<int> device_starts(starts), device_columns(columns);
    Device<double> device_values(values), device_x(x), product(size), solution(size);
    const auto plain = rocsparse_operation_none;
    const double one = 1, zero = 0;
    const int count = values.size();
#define MATRIX description, device_values.data, device_starts.data, device_columns.data, info

    SPARSE(rocsparse_dcsrmv_analysis(handle, plain, size, size, count, MATRIX));
    SPARSE(rocsparse_dcsrmv(handle, plain, size, size, count, &one, MATRIX, device_x.data, &zero, product.data));
    EXPECT(product.read() == y);

    // Each row's wave waits for those of the rows that it needs.
    size_t room_size = 0;
    SPARSE(rocsparse_dcsrsv_buffer_size(handle, plain, size, count, MATRIX, &room_size));
    Device<char> room(room_size);
    SPARSE(rocsparse_dcsrsv_analysis(handle, plain, size, count, MATRIX, rocsparse_analysis_policy_force,
                                     rocsparse_solve_policy_auto, room.data));
    SPARSE(rocsparse_dcsrsv_solve(handle, plain, size, count, &one, MATRIX, product.data, solution.data,
                                  rocsparse_solve_policy_auto, room.data));
    EXPECT(solution.read() == x);

    SPARSE(rocsparse_destroy_mat_info(info));
    SPARSE(rocsparse_destroy_mat_descr(description));
    SPARSE(rocsparse_destroy_handle(handle));
    return verdict();
}
