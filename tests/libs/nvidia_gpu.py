"""Runs PTX on a real NVIDIA GPU, through NVIDIA's bindings for the CUDA driver."""

import ctypes
import functools

import numpy as np


def call(function, *arguments):
    status, *results = function(*arguments)
    if status:
        raise RuntimeError(f"{function.__name__} failed with {status!r}")
    return results[0] if results else None


class Gpu:
    """The machine's first GPU."""

    def __init__(self, driver):
        self.driver = driver
        self.device = call(driver.cuDeviceGet, 0)
        attribute = driver.CUdevice_attribute
        major, minor = (
            call(driver.cuDeviceGetAttribute, part, self.device)
            for part in (
                attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
            )
        )
        self.capability = 10 * major + minor
        self.modules = {}

    def load(self, ptx):
        driver = self.driver
        if not self.modules:
            call(driver.cuCtxSetCurrent, call(driver.cuDevicePrimaryCtxRetain, self.device))
        if ptx not in self.modules:
            self.modules[ptx] = call(driver.cuModuleLoadData, ptx + b"\0")
        return self.modules[ptx]

    def launch(self, ptx, kernel, arguments, grid, block):
        """Arrays are copied there and back; any other argument is a 32-bit unsigned integer."""
        driver = self.driver
        function = call(driver.cuModuleGetFunction, self.load(ptx), kernel.encode())
        values, kinds, copies = [], [], []
        for argument in arguments:
            is_array = isinstance(argument, np.ndarray)
            if is_array:
                host = np.ascontiguousarray(argument)
                address = call(driver.cuMemAlloc, host.nbytes)
                call(driver.cuMemcpyHtoD, address, host.ctypes.data, host.nbytes)
                copies.append((argument, host, address))
            values.append(int(address if is_array else argument))
            kinds.append(ctypes.c_void_p if is_array else ctypes.c_uint)
        parameters = (tuple(values), tuple(kinds))
        call(driver.cuLaunchKernel, function, *grid, *block, 0, 0, parameters, 0)
        call(driver.cuCtxSynchronize)
        for argument, host, address in copies:
            call(driver.cuMemcpyDtoH, host.ctypes.data, address, host.nbytes)
            call(driver.cuMemFree, address)
            argument[...] = host


@functools.cache
def find_gpu():
    """The GPU, or None on a machine with no driver or no device."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    # With a driver present, missing bindings are an error and not a reason to test less.
    from cuda.bindings import driver

    (status,) = driver.cuInit(0)
    return None if status else Gpu(driver)
