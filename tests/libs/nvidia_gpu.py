"""Runs PTX on a real NVIDIA GPU, through NVIDIA's bindings for the CUDA driver."""

import ctypes
import functools

import numpy as np

CAPABILITY_ATTRIBUTES = (75, 76)  # CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR


def call(function, *arguments):
    status, *results = function(*arguments)
    if status:
        raise RuntimeError(f"{function.__name__} failed with {status!r}")
    return results[0] if results else None


class Gpu:
    """The machine's first GPU."""

    def __init__(self, capability):
        self.capability, self.modules = capability, {}

    @functools.cached_property
    def driver(self):
        # Imported late: collecting the tests must not need the real-tools extra.
        from cuda.bindings import driver

        call(driver.cuInit, 0)
        context = call(driver.cuDevicePrimaryCtxRetain, call(driver.cuDeviceGet, 0))
        call(driver.cuCtxSetCurrent, context)
        return driver

    def load(self, ptx):
        if ptx not in self.modules:
            self.modules[ptx] = call(self.driver.cuModuleLoadData, ptx + b"\0")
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
        cuda = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    device, major, minor = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    if cuda.cuInit(0) or cuda.cuDeviceGet(ctypes.byref(device), 0):
        return None
    for part, attribute in zip((major, minor), CAPABILITY_ATTRIBUTES, strict=True):
        assert not cuda.cuDeviceGetAttribute(ctypes.byref(part), attribute, device)
    return Gpu(10 * major.value + minor.value)
