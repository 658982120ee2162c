from .bus_context import SdkBusContext

class SdkContext:
    bus: SdkBusContext
